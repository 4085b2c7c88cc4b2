#pragma once

#include "rloracle/core/enclosure.hpp"
#include "rloracle/rules/experiment.hpp"

namespace rloracle {

/// Expected means over the steps of the experiment's rollouts, from which every update follows.
struct StepMeans {
  /// By pair: whether the step takes it.
  std::vector<Enclosure> visits;
  /// By pair: the same times max(A, 0), and times min(A, 0). Without signs, all of A is a gain.
  std::vector<Enclosure> gains;
  std::vector<Enclosure> losses;
};

/// Fractions that grow long are cut to `bits` places, so widths are some multiple of 2^-bits.
[[nodiscard]] StepMeans step_means(const Experiment& experiment, bool with_signs, long bits);

}  // namespace rloracle
