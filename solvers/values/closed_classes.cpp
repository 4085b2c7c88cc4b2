#include "rloracle/values/closed_classes.hpp"

#include <algorithm>

namespace rloracle {

ChainStructure::ChainStructure(const Mdp& mdp, const Policy& policy)
    : recurrent(mdp.state_count()) {
  std::vector<bool> may_end(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    may_end[state] = mdp.is_terminal(state);
    for (const Index pair : mdp.pairs(state)) {
      if (!policy.takes(pair)) continue;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        if (outcome.terminated) {
          may_end[state] = true;
        } else {
          successors.target.push_back(outcome.next_state);
        }
      }
    }
    successors.end_list();
  }
  const Components components = strong_components(successors);
  for (Index component = 0; component < components.members.size(); ++component) {
    const auto is_outside = [&](Index state) { return components.of[state] != component; };
    const auto leaks = [&](Index state) {
      return may_end[state] || std::ranges::any_of(successors[state], is_outside);
    };
    if (std::ranges::any_of(components.members[component], leaks)) continue;
    for (const Index state : components.members[component]) {
      closed_classes.target.push_back(state);
      recurrent[state] = true;
    }
    closed_classes.end_list();
  }
}

std::vector<bool> ChainStructure::leading_to(std::vector<bool> marked) const {
  mark_reachable(reversed(successors, successors.size()), marked);
  return marked;
}

}  // namespace rloracle
