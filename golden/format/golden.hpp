#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rloracle/core/model.hpp"
#include "rloracle/core/solution.hpp"

namespace rloracle {

class JsonValue;

/// A number as a file gives it: within [lower, upper] / denominator, which is positive. It is not
/// put in lowest terms, since that would cost more than proving it.
struct StatedNumber {
  Integer lower;
  Integer upper;
  Integer denominator = 1;

  [[nodiscard]] Enclosure enclosure() const {
    return {fraction(lower, denominator), fraction(upper, denominator)};
  }
};

/// One quantity as a file gives it, nulls included. A table shaped like q has a cell for every
/// state and action, row by row.
struct StatedValues {
  Shape shape = Shape::scalar;
  std::vector<std::optional<StatedNumber>> numbers;
  std::vector<std::optional<double>> floats;

  /// By state or by pair. Throws InputError for a null where a number belongs.
  [[nodiscard]] std::vector<Enclosure> enclosures(const Mdp& mdp) const;
};

/// What one sample row holds; the rows of each are independent.
enum class StoredEstimator {
  /// By state: the return of an episode from there.
  episode_return,
  /// By pair: Σ γ^t G_t ∇log π of an episode.
  reinforce,
  /// The same with G_t - v(S_t) in place of G_t.
  reinforce_baseline,
  /// By state: the table of TD(0) after some steps, restarting after termination.
  td0,
  /// By pair: Q-learning's TD error of one transition from there, with the table frozen at q*.
  q_learning,
};

struct Td0Run {
  Rational step_size;
  std::size_t steps = 0;
  /// The first value of every state with actions.
  Rational initial;
};

struct StatedMoments {
  StatedValues mean;
  StatedValues variance;
  /// Empty if they are exact.
  std::optional<long> digits;
  /// For td0 only.
  std::optional<Td0Run> run;
};

struct StatedControl {
  /// Labels, by state.
  std::vector<std::vector<std::string>> optimal_actions;
  std::vector<std::optional<std::string>> policy;
  Rational loss_bound;
};

/// What a golden file says. Reading checks its form alone: nothing is known to be true until
/// `verify` has passed it. docs/golden-files.md defines every part.
struct Golden {
  /// Its discount, start and policies are empty: the question holds those that were used.
  Model model;
  /// `quantities` are the keys of `values`; `digits` is empty in an exact file.
  Question question;
  std::vector<std::string> states;
  std::vector<std::string> actions;
  std::map<Quantity, StatedValues> values;
  std::optional<StatedControl> control;
  std::map<StoredEstimator, StatedMoments> moments;
  /// Lists of exact numbers, by name.
  std::map<std::string, std::vector<StatedNumber>> certificate;
};

/// Throws InputError if the text is malformed. `name` begins each message.
[[nodiscard]] Golden parse_golden(std::string_view text, const std::string& name);
[[nodiscard]] Golden read_golden(const std::filesystem::path& path);
[[nodiscard]] Golden golden_from_json(const JsonValue& root);

}  // namespace rloracle
