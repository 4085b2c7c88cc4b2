#pragma once

#include <functional>

#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {

using RewardChange = std::function<Rational(const Rational&)>;

/// The same model, paying change(r) for each r. Its states and pairs have the same numbers.
[[nodiscard]] inline Mdp with_rewards(const Mdp& mdp, const RewardChange& change) {
  MdpBuilder builder{.states = mdp.states(), .actions = mdp.actions()};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (Outcome outcome : mdp.outcomes(pair)) {
      outcome.probability = builder.probabilities.intern(mdp.probability(outcome));
      outcome.reward = builder.rewards.intern(change(mdp.reward(outcome)));
      builder.rows.push_back({mdp.state_of(pair), mdp.action_of(pair), outcome});
    }
  }
  return std::move(builder).build();
}

}  // namespace rloracle
