#pragma once

#include <vector>

#include "rloracle/core/policy.hpp"
#include "rloracle/linear/vectors.hpp"

namespace rloracle {

/// The discounted expected visits Σ γᵗ P(Sₜ = s) to each state that has actions.
struct Occupancy {
  /// 0 where the visits are infinite.
  EnclosureVector finite_visits;
  /// By state: whether an episode can be there at a time that has any weight.
  std::vector<bool> visited;
  /// The states visited infinitely often, which there are only at γ = 1.
  std::vector<Index> endless;
};

[[nodiscard]] Occupancy occupancy(const Mdp& mdp, const Policy& policy, const Rational& discount,
                                  const StateDistribution& start, const Accuracy& accuracy);

/// The start distribution without the episodes that are over at once.
[[nodiscard]] EnclosureVector acting_start(const Mdp& mdp, const StateDistribution& start);

}  // namespace rloracle
