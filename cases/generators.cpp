#include "rloracle/cases/generators.hpp"

#include <algorithm>
#include <limits>

namespace rloracle {

StateDistribution start_in(const Mdp& mdp, std::string_view state) {
  StateDistribution start(mdp.state_count());
  start[mdp.states().find(state).value()] = 1;
  return start;
}

Policy favouring(const Mdp& mdp, const PairChoice& favoured, const Rational& epsilon) {
  std::vector<Rational> shares(mdp.pair_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    const IndexRange pairs = mdp.pairs(state);
    const Rational least = epsilon / pairs.size();
    const Rational most = least + (1 - epsilon) / std::ranges::count_if(pairs, favoured);
    for (const Index pair : pairs) shares[pair] = favoured(pair) ? most : least;
  }
  return {mdp, shares};
}

PairChoice action_named(const Mdp& mdp, std::string_view action) {
  return [&mdp, wanted = mdp.actions().find(action).value()](Index pair) {
    return mdp.find_pair(mdp.state_of(pair), wanted).value_or(pair) == pair;
  };
}

PairChoice actions_by_digit(const Mdp& mdp, std::string_view digits) {
  return [&mdp, digits](Index pair) {
    return mdp.action_of(pair) == static_cast<Index>(digits[mdp.state_of(pair)] - '0');
  };
}

PairChoice cheapest_paths(const Mdp& mdp) {
  // Bellman and Ford's method. The costs are small whole numbers, which doubles hold exactly.
  const std::vector<double> rewards = mdp.rewards().doubles();
  std::vector<double> by_state(mdp.state_count(), std::numeric_limits<double>::infinity());
  std::vector<double> by_pair(mdp.pair_count());
  for (bool changed = true; std::exchange(changed, false);) {
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      const Outcome& move = mdp.outcomes(pair).front();
      by_pair[pair] = (move.terminated ? 0 : by_state[move.next_state]) - rewards[move.reward];
      double& cheapest = by_state[mdp.state_of(pair)];
      changed = changed || by_pair[pair] < cheapest;
      cheapest = std::min(cheapest, by_pair[pair]);
    }
  }
  return [&mdp, by_state, by_pair](Index pair) {
    return by_pair[pair] == by_state[mdp.state_of(pair)];
  };
}

}  // namespace rloracle
