#pragma once

#include <map>
#include <vector>

#include "trial.hpp"

namespace rloracle::benchmarks {

/// The uniform policy's equations (I - γP) v = r, as the peers are given them: outside the timing,
/// and with the transitions that end an episode left out of P.
struct RewardProcess {
  std::vector<std::map<Index, Rational>> matrix;
  std::vector<Rational> rewards;

  explicit RewardProcess(const Trial& trial)
      : matrix(trial.mdp.state_count()), rewards(trial.mdp.state_count()) {
    const Mdp& mdp = trial.mdp;
    for (Index state = 0; state < size(); ++state) {
      matrix[state][state] = 1;
      for (const Index pair : mdp.pairs(state)) {
        for (const Outcome& outcome : mdp.outcomes(pair)) {
          const Rational weight = mdp.probability(outcome) / mdp.pairs(state).size();
          rewards[state] += weight * mdp.reward(outcome);
          if (!outcome.terminated) matrix[state][outcome.next_state] -= trial.discount * weight;
        }
      }
    }
  }

  [[nodiscard]] Index size() const { return static_cast<Index>(rewards.size()); }
};

}  // namespace rloracle::benchmarks
