#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rloracle/core/model.hpp"

namespace rloracle {

/// The names of the built-in cases, in the order in which they are listed.
[[nodiscard]] std::vector<std::string> case_names();

/// Builds a case, such as "six-cell" or "random-walk:states=19". Case, '-' and '_' do not matter
/// in a name. Throws InputError, with a suggestion, for an unknown name or parameter.
[[nodiscard]] Model load_case(std::string_view name);

/// A number that a case takes after its name.
struct CaseParameter {
  std::string name;
  Rational usual;
  Rational least;
  Rational most;
  bool whole = true;
};
[[nodiscard]] std::vector<CaseParameter> case_parameters(std::string_view name);

/// The model in the file if there is one, and otherwise the case of that name.
[[nodiscard]] Model load_model(const std::string& name_or_path, Notices& notices);

}  // namespace rloracle
