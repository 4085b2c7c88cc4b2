#pragma once

#include "rloracle/rules/experiment.hpp"
#include "rloracle/rules/updates.hpp"

namespace rloracle {

/// TD(0) on one arc: V(s) ← own V(s) + next V(s') + constant.
struct LinearUpdate {
  Rational own;
  Rational next;
  Rational constant;
};

/// Read off the rule itself, so that a fault's moments follow from its declaration.
[[nodiscard]] inline LinearUpdate linear_update(const Experiment& experiment, const Arc& arc) {
  const auto at = [&](int value, const Rational& reward, int next_value) {
    return td_update(Step<Rational>{value, reward, next_value, arc.terminated}, experiment.discount,
                     experiment.step_size, experiment.variation);
  };
  return {at(1, 0, 0), at(0, 0, 1), at(0, arc.reward, 0)};
}

}  // namespace rloracle
