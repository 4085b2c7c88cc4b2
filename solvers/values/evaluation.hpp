#pragma once

#include "rloracle/core/policy.hpp"
#include "rloracle/linear/vectors.hpp"

namespace rloracle {

/// v_π. At γ = 1 a loop that pays nothing is worth 0; throws DomainError, naming the states, where
/// the return is infinite or undefined.
[[nodiscard]] EnclosureVector state_values(const Mdp& mdp, const Policy& policy,
                                           const Rational& discount, const Accuracy& accuracy);

/// By pair: q = Σ p (r + γ v'), no wider than v.
[[nodiscard]] EnclosureVector action_values(const Mdp& mdp, const Rational& discount,
                                            const EnclosureVector& v);

/// One entry: Σ start(s) values(s).
[[nodiscard]] EnclosureVector start_average(const StateDistribution& start,
                                            const EnclosureVector& values);

}  // namespace rloracle
