#pragma once

#include "rloracle/verify/sums.hpp"

namespace rloracle::verifier {

/// Proven enclosures, from which every stated quantity follows by a sum. In an exact file they
/// are exact. Parts that no stated quantity needs are empty.
struct Truth {
  /// For control, the optimal values. For average reward, the bias.
  Balls v;
  /// With a horizon, the values one step later; q rests on these in place of v.
  Balls later_v;
  /// For control without a horizon, the values of the stated policy.
  Balls policy_v;
  /// 0 in closed classes.
  Balls occupancy;
  /// With a horizon, by pair: Σ γ^t P(S_t = s) advantage_{H-t}.
  Balls summed_advantage;
  Balls variance;
  Balls episode_length;
  Balls stationary;
  Balls gain;
  /// For control of average reward, by pair. The stated policy has been proven optimal.
  std::vector<bool> is_optimal;
};

/// From the certificate, without a horizon. `policy` is the one evaluated, or stated as optimal.
[[nodiscard]] Truth prove_from_certificate(const Golden& golden, const Policy& policy);

/// Adds average reward, the episode length and the stationary distribution, as far as the file is
/// about those. Without a horizon.
void prove_long_run(const Golden& golden, const Policy& policy, Truth& truth);

/// By the recursion over the steps of a horizon.
[[nodiscard]] Truth recompute_horizon(const Golden& golden);

/// Confirms every stated moment. `truth` is that of the same file.
void confirm_moments(const Golden& golden, const Truth& truth);

struct DerivedMoments {
  Balls mean;
  Balls variance;
};

/// The table of TD(0), to several more digits than `digits`.
[[nodiscard]] DerivedMoments recompute_td0(const Golden& golden, const Td0Run& run, long digits);

}  // namespace rloracle::verifier
