#pragma once

#include "rloracle/core/policy.hpp"
#include "rloracle/linear/vectors.hpp"

// The matrices and reward vectors of an Mdp. A terminating outcome has no entry in a transition
// matrix, so nothing is bootstrapped through it.
namespace rloracle {

/// Pairs by states: factor p(s' | s, a).
[[nodiscard]] SparseMatrix pair_transitions(const Mdp& mdp, const Rational& factor);

/// States by states: factor Σ π(a | s) p(s' | s, a).
[[nodiscard]] SparseMatrix state_transitions(const Mdp& mdp, const Policy& policy,
                                             const Rational& factor);

/// States by pairs: π(a | s). It averages a vector over pairs into one over states.
[[nodiscard]] SparseMatrix policy_matrix(const Mdp& mdp, const Policy& policy);

/// By pair: the expected reward.
[[nodiscard]] EnclosureVector pair_rewards(const Mdp& mdp);

/// By state: the expected reward.
[[nodiscard]] EnclosureVector state_rewards(const Mdp& mdp, const Policy& policy);

/// By pair: the entry of its state.
[[nodiscard]] EnclosureVector spread_to_pairs(const Mdp& mdp, const EnclosureVector& by_state);

/// A vector by state, widened except in terminal states, where it is exactly 0.
[[nodiscard]] EnclosureVector widened_where_acting(const Mdp& mdp, EnclosureVector by_state,
                                                   const Rational& radius);

}  // namespace rloracle
