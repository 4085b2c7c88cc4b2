#include "rloracle/values/reachable_pairs.hpp"

namespace rloracle {

std::vector<bool> reachable_pairs(const Mdp& mdp, const Policy& policy,
                                  const std::optional<StateDistribution>& start,
                                  std::optional<std::size_t> time_limit) {
  std::vector<bool> reached(mdp.pair_count());
  std::vector<Index> states;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (!start || (*start)[state] != 0) states.push_back(state);
  }
  for (std::size_t step = 0; step != time_limit && !states.empty(); ++step) {
    std::vector<Index> next;
    for (const Index state : states) {
      for (const Index pair : mdp.pairs(state)) {
        if (reached[pair] || !policy.takes(pair)) continue;
        reached[pair] = true;
        for (const Outcome& outcome : mdp.outcomes(pair)) {
          if (!outcome.terminated) next.push_back(outcome.next_state);
        }
      }
    }
    states = std::move(next);
  }
  return reached;
}

}  // namespace rloracle
