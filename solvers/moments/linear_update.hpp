#pragma once

#include "rloracle/rules/experiment.hpp"
#include "rloracle/rules/updates.hpp"

namespace rloracle {

/// A one-step update: V(s) ← own V(s) + next V(s') + constant.
struct LinearUpdate {
  Rational own;
  Rational next;
  Rational constant;
};

/// Read off the rule itself.
[[nodiscard]] inline LinearUpdate linear_update(const Experiment& experiment,
                                                const Rational& reward) {
  const auto at = [&](int value, const Rational& paid, int next_value) {
    return td_update(Step<Rational>{value, paid, next_value}, experiment.discount,
                     experiment.step_size);
  };
  return {at(1, 0, 0), at(0, 0, 1), at(0, reward, 0)};
}

}  // namespace rloracle
