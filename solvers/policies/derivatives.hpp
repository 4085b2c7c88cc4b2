#pragma once

#include "rloracle/core/solution.hpp"
#include "rloracle/policies/logit_features.hpp"

namespace rloracle {

/// J = Σ start(s) v(s) and its derivatives, for any policy that can be differentiated.
struct PolicyDerivatives {
  Enclosure objective;
  /// By pair: ∂J/∂π = occupancy(s) q(s, a), each probability being varied alone.
  std::vector<Enclosure> by_probability;
  /// By pair: ∂J/∂logit = occupancy(s) π(a | s) advantage(s, a).
  std::vector<Enclosure> by_logit;
  /// Empty without features.
  std::vector<Enclosure> by_parameter;
};

/// Fractions where their size is modest, and otherwise enclosures no wider than 10^-digits / 2.
/// Throws what `solve` throws.
[[nodiscard]] PolicyDerivatives policy_derivatives(const Mdp& mdp, const Policy& policy,
                                                   const Rational& discount,
                                                   const StateDistribution& start,
                                                   const LogitFeatures* features = nullptr,
                                                   long digits = 30);

}  // namespace rloracle
