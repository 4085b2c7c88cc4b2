#pragma once

#include <optional>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/solution.hpp"

namespace rloracle {

/// Optimal behaviour under average reward. The optimal actions are those that keep the gain,
/// P gain = gain, and have q = bias; any policy made of them earns the optimal gain.
struct AverageOptimum {
  EnclosureVector gain;
  /// The greatest bias among the policies of optimal gain. The chosen policy has it.
  std::optional<EnclosureVector> bias;
  Control control;
};

/// Enclosures rule an action out only if it falls short by more than 10^-n, for this n. Closer
/// calls are decided in fractions, and the results are then exact.
[[nodiscard]] long deciding_digits(std::optional<long> digits_asked);

/// The bias jumps where actions tie, so only fractions can settle it there. If those would be long
/// and the bias is not needed, it is left out, the gain is enclosed, and no action is excluded.
[[nodiscard]] AverageOptimum optimal_average(const Mdp& mdp, const Accuracy& accuracy,
                                             std::optional<long> digits_asked, bool needs_bias);

}  // namespace rloracle
