#pragma once

#include <array>
#include <string>
#include <vector>

#include "rloracle/claims/named_inputs.hpp"

namespace rloracle {

inline constexpr std::array<std::string_view, 6> update_rules = {
    "td0", "q-learning", "softmax-score", "reinforce", "baseline", "actor-critic"};

/// One line of a worked update.
struct UpdateLine {
  /// As a claim names it: target, error, new_value, score, weight or change.
  std::string quantity;
  /// "a1", "a2" and so on, for a quantity that each action has.
  std::string action;
  std::string formula;
  Rational value;
};

/// One step of a learning rule, in exact numbers. docs/checking-a-book.md lists each rule's inputs.
/// Throws InputError for one that is missing, out of range or of no use to the rule.
[[nodiscard]] std::vector<UpdateLine> work_update(std::string_view rule, NamedInputs inputs);

}  // namespace rloracle
