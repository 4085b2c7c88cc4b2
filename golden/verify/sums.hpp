#pragma once

#include <vector>

#include "rloracle/verify/ball.hpp"

namespace rloracle::verifier {

/// By state, or by pair.
using Balls = std::vector<Ball>;

/// Σ p x(s') over the outcomes that do not end the episode.
[[nodiscard]] Ball expected_next(const Mdp& mdp, Index pair, const Balls& x);

/// Σ p (r + γ v(s')), with no v(s') where the episode ends.
[[nodiscard]] Ball action_value(const Mdp& mdp, const Rational& discount, Index pair,
                                const Balls& v);
/// The same into a ball whose memory is used again.
void set_action_value(Ball& value, const Mdp& mdp, const Rational& discount, Index pair,
                      const Balls& v);

/// Σ π action_value.
[[nodiscard]] Ball policy_value(const Mdp& mdp, const Rational& discount, const Policy& policy,
                                Index state, const Balls& v);

/// Σ π expected_next.
[[nodiscard]] Ball policy_next(const Mdp& mdp, const Policy& policy, Index state, const Balls& x);

/// The law of total variance over one step: Σ π p ((r + γ v(s') - mean)² + γ² variance(s')).
[[nodiscard]] Ball policy_variance(const Mdp& mdp, const Rational& discount, const Policy& policy,
                                   Index state, const Ball& mean, const Balls& v,
                                   const Balls& variance);

/// By state s': γ Σ x(s) π p over the outcomes that lead to s' and do not end the episode.
[[nodiscard]] Balls inflow(const Mdp& mdp, const Rational& discount, const Policy& policy,
                           const Balls& x);

/// The start probabilities of the states with actions, and 0 for the others.
[[nodiscard]] Balls first_occupancy(const Mdp& mdp, const StateDistribution& start);

}  // namespace rloracle::verifier
