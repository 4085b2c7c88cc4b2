#include "rloracle/verify/graph.hpp"

#include <algorithm>
#include <limits>

namespace rloracle::verifier {
namespace {

/// By state: the allowed pairs that can lead to it.
using Arrivals = std::vector<std::vector<Index>>;

Arrivals arrivals_by(const Mdp& mdp, const std::vector<bool>& allowed) {
  Arrivals arrivals(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!allowed[pair]) continue;
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      if (!outcome.terminated) arrivals[outcome.next_state].push_back(pair);
    }
  }
  return arrivals;
}

/// The states in the order in which a depth-first search against the arrows leaves them.
std::vector<Index> leaving_order(const Mdp& mdp, const Arrivals& arrivals,
                                 const std::vector<bool>& allowed) {
  std::vector<Index> order;
  std::vector<bool> seen(mdp.state_count());
  std::vector<std::pair<Index, std::size_t>> path;
  for (Index root = 0; root < mdp.state_count(); ++root) {
    if (seen[root]) continue;
    seen[root] = true;
    path.emplace_back(root, 0);
    while (!path.empty()) {
      const Index state = path.back().first;
      if (path.back().second == arrivals[state].size()) {
        order.push_back(state);
        path.pop_back();
        continue;
      }
      const Index pair = arrivals[state][path.back().second++];
      if (!allowed[pair] || seen[mdp.state_of(pair)]) continue;
      seen[mdp.state_of(pair)] = true;
      path.emplace_back(mdp.state_of(pair), 0);
    }
  }
  return order;
}

constexpr Index unmarked = std::numeric_limits<Index>::max();

/// Gives the mark `root` to it and to the unmarked states that it leads to through unmarked ones.
void mark_from(const Mdp& mdp, const std::vector<bool>& allowed, Index root,
               std::vector<Index>& marks) {
  if (marks[root] != unmarked) return;
  marks[root] = root;
  for (std::vector<Index> open = {root}; !open.empty();) {
    const Index state = open.back();
    open.pop_back();
    for (const Index pair : mdp.pairs(state)) {
      if (!allowed[pair]) continue;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        if (outcome.terminated || marks[outcome.next_state] != unmarked) continue;
        marks[outcome.next_state] = root;
        open.push_back(outcome.next_state);
      }
    }
  }
}

/// By state, a member of its strongly connected component (Kosaraju's two searches).
std::vector<Index> component_roots(const Mdp& mdp, const Arrivals& arrivals,
                                   const std::vector<bool>& allowed) {
  std::vector<Index> roots(mdp.state_count(), unmarked);
  const std::vector<Index> order = leaving_order(mdp, arrivals, allowed);
  std::for_each(order.rbegin(), order.rend(),
                [&](Index state) { mark_from(mdp, allowed, state, roots); });
  return roots;
}

bool can_leave(const Mdp& mdp, const std::vector<Index>& roots, Index pair) {
  return std::ranges::any_of(mdp.outcomes(pair), [&](const Outcome& outcome) {
    return outcome.terminated || roots[outcome.next_state] != roots[mdp.state_of(pair)];
  });
}

bool moves_elsewhere(const Mdp& mdp, Index pair) {
  return std::ranges::any_of(mdp.outcomes(pair), [&](const Outcome& outcome) {
    return outcome.next_state != mdp.state_of(pair);
  });
}

}  // namespace

std::vector<bool> pairs_taken(const Mdp& mdp, const Policy& policy) {
  std::vector<bool> taken(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) taken[pair] = policy.takes(pair);
  return taken;
}

std::vector<bool> in_end_component(const Mdp& mdp, std::vector<bool> allowed) {
  const Arrivals arrivals = arrivals_by(mdp, allowed);
  std::vector<Index> ways_out(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (allowed[pair] && moves_elsewhere(mdp, pair)) ++ways_out[mdp.state_of(pair)];
  }
  // A pair that can leave its component is in no end component, and without it components split.
  for (bool dropped = true; dropped;) {
    const std::vector<Index> roots = component_roots(mdp, arrivals, allowed);
    std::vector<Index> leaving;
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      if (allowed[pair] && can_leave(mdp, roots, pair)) leaving.push_back(pair);
    }
    dropped = !leaving.empty();
    while (!leaving.empty()) {
      const Index pair = leaving.back();
      const Index state = mdp.state_of(pair);
      leaving.pop_back();
      if (!allowed[pair]) continue;
      allowed[pair] = false;
      // A state with no way out is a component of its own; this peels a chain in one round.
      if (!moves_elsewhere(mdp, pair) || --ways_out[state] > 0) continue;
      for (const Index arrival : arrivals[state]) {
        if (mdp.state_of(arrival) != state) leaving.push_back(arrival);
      }
    }
  }
  std::vector<bool> inside(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (allowed[pair]) inside[mdp.state_of(pair)] = true;
  }
  return inside;
}

std::vector<std::optional<Index>> closed_class_of(const Mdp& mdp, const Policy& policy) {
  const std::vector<bool> taken = pairs_taken(mdp, policy);
  const std::vector<Index> roots = component_roots(mdp, arrivals_by(mdp, taken), taken);
  std::vector<bool> leaks(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (taken[pair] && can_leave(mdp, roots, pair)) leaks[roots[mdp.state_of(pair)]] = true;
  }
  std::vector<std::optional<Index>> classes(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (!mdp.is_terminal(state) && !leaks[roots[state]]) classes[state] = roots[state];
  }
  return classes;
}

std::vector<bool> in_closed_class(const Mdp& mdp, const Policy& policy) {
  std::vector<bool> closed;
  for (const auto& home : closed_class_of(mdp, policy)) closed.push_back(home.has_value());
  return closed;
}

std::vector<bool> occupied_states(const Mdp& mdp, const Policy& policy,
                                  const StateDistribution& start, const Rational& discount) {
  const std::vector<bool> followed =
      discount == 0 ? std::vector<bool>(mdp.pair_count()) : pairs_taken(mdp, policy);
  std::vector<Index> marks(mdp.state_count(), unmarked);
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (start[state] > 0 && !mdp.is_terminal(state)) mark_from(mdp, followed, state, marks);
  }
  std::vector<bool> occupied(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    occupied[state] = marks[state] != unmarked;
  }
  return occupied;
}

}  // namespace rloracle::verifier
