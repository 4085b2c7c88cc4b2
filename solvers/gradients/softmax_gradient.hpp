#pragma once

#include "rloracle/core/policy.hpp"
#include "rloracle/linear/vectors.hpp"

// Derivatives of J = Σ start(s) v(s) in the softmax logit of each pair. All results are by pair.
namespace rloracle {

/// The policy gradient theorem: occupancy(s) π(a | s) advantage(s, a).
[[nodiscard]] EnclosureVector softmax_gradient(const Mdp& mdp, const Policy& policy,
                                               const EnclosureVector& occupancy,
                                               const EnclosureVector& advantages);

/// F⁺∇J (Kakade 2001). A state's block of F is occupancy (diag π - π πᵀ), whose null space holds
/// the constants and the actions not taken. So where a state is visited, the result is the
/// advantages of the actions taken minus their plain mean.
[[nodiscard]] EnclosureVector natural_gradient(const Mdp& mdp, const Policy& policy,
                                               const std::vector<bool>& visited,
                                               const EnclosureVector& advantages);

/// The gradient for episodes cut after `horizon` steps, in which advantages change with time.
[[nodiscard]] EnclosureVector softmax_gradient_within(const Mdp& mdp, const Policy& policy,
                                                      const Rational& discount,
                                                      const StateDistribution& start,
                                                      std::size_t horizon,
                                                      const Accuracy& accuracy);

/// F⁺∇J for such episodes.
[[nodiscard]] EnclosureVector natural_gradient_within(const Mdp& mdp, const Policy& policy,
                                                      const Rational& discount,
                                                      const StateDistribution& start,
                                                      std::size_t horizon,
                                                      const Accuracy& accuracy);

}  // namespace rloracle
