#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rloracle/core/model.hpp"

namespace rloracle {

/// Builds a case, such as "six-cell", "random-walk:states=19" or "Taxi-v3". Case, '-' and '_' do
/// not matter in a name. A case without a discount is one of average reward. Throws InputError,
/// with a suggestion, for an unknown name or parameter.
[[nodiscard]] Model load_case(std::string_view name);

/// A number that a case takes after its name.
struct CaseParameter {
  std::string name;
  Rational usual;
  Rational least;
  Rational most;
  bool whole = true;
  /// Names for 0, 1, ..., if it is a choice.
  std::vector<std::string> words;

  /// A value as users write it.
  [[nodiscard]] std::string text(const Rational& value) const;
};

/// What is known of a case, at its usual settings, without building it.
struct CaseSummary {
  std::string name;
  std::string description;
  std::string source;
  Index states = 0;
  Index actions = 0;
  std::vector<CaseParameter> parameters;
  /// Settings that the source also uses, such as "slippery=0". Each has a golden file too.
  std::vector<std::string> variants;
  /// Whether it also takes `map=`, with a text map or the path of one.
  bool takes_map = false;
  /// Its golden files name it in place of its rows, whatever their number, and the stored ones hold
  /// v alone.
  bool stored_briefly = false;
};
[[nodiscard]] std::vector<CaseSummary> case_summaries();
[[nodiscard]] CaseSummary case_summary(std::string_view name);

/// A case with a value for every parameter: all that is needed to build it again.
struct CaseRecipe {
  std::string name;
  std::map<std::string, Rational> parameters;
};
/// Empty if the case is given a map.
[[nodiscard]] std::optional<CaseRecipe> case_recipe(std::string_view name);
/// Reads no file. A parameter that is left out has its usual value.
[[nodiscard]] Model load_case(const CaseRecipe& recipe);

/// Whether load_model takes this for a case: it names one, and no file.
[[nodiscard]] bool names_case(const std::string& name_or_path);

/// The model in the file if there is one, and otherwise the case of that name.
[[nodiscard]] Model load_model(const std::string& name_or_path, Notices& notices);

}  // namespace rloracle
