#include "rloracle/control/reachability.hpp"

#include <algorithm>

namespace rloracle::control {
namespace {

Graph state_graph(const Choices& choices, const Graph& successors,
                  const std::vector<bool>& allowed) {
  Graph graph;
  for (Index state = 0; state < choices.state_count(); ++state) {
    for (const Index row : choices.rows(state)) {
      if (!allowed[row]) continue;
      graph.target.insert(graph.target.end(), successors[row].begin(), successors[row].end());
    }
    graph.end_list();
  }
  return graph;
}

/// Forbids, in cascade, the rows that enter a state from which no allowed row leads elsewhere.
/// This spares a long corridor one search for components per state.
void prune_dead_ends(const Choices& choices, const Graph& successors, const Graph& entering,
                     const std::vector<Index>& owner, std::vector<bool>& allowed) {
  std::vector<Index> exits(choices.state_count());
  for (Index row = 0; row < allowed.size(); ++row) {
    const bool only_loops =
        !choices.may_end[row] && successors[row].size() == 1 && successors[row][0] == owner[row];
    if (allowed[row] && !only_loops) ++exits[owner[row]];
  }
  std::vector<Index> dead;
  for (Index state = 0; state < exits.size(); ++state) {
    if (exits[state] == 0) dead.push_back(state);
  }
  while (!dead.empty()) {
    const Index state = dead.back();
    dead.pop_back();
    for (const Index row : entering[state]) {
      if (!allowed[row] || owner[row] == state) continue;
      allowed[row] = false;
      if (--exits[owner[row]] == 0) dead.push_back(owner[row]);
    }
  }
}

}  // namespace

bool EndComponents::empty() const { return std::ranges::count(stays, true) == 0; }

EndComponents end_components(const Choices& choices, const Graph& successors,
                             std::vector<bool> allowed) {
  for (Index row = 0; row < allowed.size(); ++row) {
    if (choices.may_end[row]) allowed[row] = false;
  }
  const Graph entering = reversed(successors, choices.state_count());
  const std::vector<Index> owner = choices.owners();
  Components components;
  for (bool changed = true; changed;) {
    prune_dead_ends(choices, successors, entering, owner, allowed);
    components = strong_components(state_graph(choices, successors, allowed));
    changed = false;
    for (Index row = 0; row < allowed.size(); ++row) {
      const auto is_outside = [&](Index s) {
        return components.of[s] != components.of[owner[row]];
      };
      if (allowed[row] && std::ranges::any_of(successors[row], is_outside)) {
        allowed[row] = false;
        changed = true;
      }
    }
  }
  std::vector<Index> leader(choices.state_count(), no_index);
  for (const Index row : marked_indices(allowed)) {
    leader[owner[row]] = components.members[components.of[owner[row]]].front();
  }
  return {std::move(allowed), std::move(leader)};
}

void choose_toward_end(const Choices& choices, const Graph& successors,
                       const std::vector<bool>& allowed, std::vector<Index>& chosen,
                       const std::vector<double>& probabilities) {
  std::vector<Index> origins;
  const Graph entering = reversed(successors, choices.state_count(), &origins);
  const std::vector<Index> owner = choices.owners();
  std::vector<double> progress(owner.size(), -1);  // negative until the row makes some
  std::vector<bool> queued(choices.state_count());
  std::vector<Index> queue;
  const auto enqueue = [&](Index state) {
    if (!queued[state]) queue.push_back(state);
    queued[state] = true;
  };
  const auto credit = [&](Index row, double amount) {
    if (!allowed[row]) return;
    progress[row] = std::max(progress[row], 0.0) + std::max(amount, 0.0);
    enqueue(owner[row]);
  };
  for (Index state = 0; state < chosen.size(); ++state) {
    if (chosen[state] != no_index) enqueue(state);
  }
  for (const Index row : marked_indices(choices.may_end)) {
    double ending = probabilities.empty() ? 0 : 1;
    for (const Index k : successors.edges(row))
      ending -= probabilities.empty() ? 0 : probabilities[k];
    credit(row, ending);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {  // NOLINT: the queue grows
    const Index state = queue[next];
    if (chosen[state] == no_index) {
      chosen[state] =
          *std::ranges::max_element(choices.rows(state).begin(), choices.rows(state).end(), {},
                                    [&](Index row) { return progress[row]; });
    }
    for (const Index k : entering.edges(state)) {
      credit(entering.target[k], probabilities.empty() ? 0 : probabilities[origins[k]]);
    }
  }
}

std::vector<Index> choose_sure_end(const Choices& choices, const Graph& successors,
                                   std::vector<bool> allowed) {
  const Graph entering = reversed(successors, choices.state_count());
  const std::vector<Index> owner = choices.owners();
  for (;;) {
    std::vector<Index> chosen(choices.state_count(), no_index);
    choose_toward_end(choices, successors, allowed, chosen);
    const std::vector<bool> before = allowed;
    for (Index row = 0; row < allowed.size(); ++row) {
      if (chosen[owner[row]] == no_index) allowed[row] = false;
    }
    prune_dead_ends(choices, successors, entering, owner, allowed);
    if (allowed == before) return chosen;
  }
}

std::vector<bool> never_ending(const Choices& choices, const Graph& successors,
                               const std::vector<Index>& chosen) {
  std::vector<bool> taken(choices.may_end.size());
  std::vector<bool> ends(chosen.size());
  for (Index state = 0; state < chosen.size(); ++state) {
    ends[state] = chosen[state] == no_index || choices.may_end[chosen[state]];
    if (chosen[state] != no_index) taken[chosen[state]] = true;
  }
  mark_reachable(reversed(state_graph(choices, successors, taken), choices.state_count()), ends);
  ends.flip();
  return ends;
}

void mark_states_leading_to(const Choices& choices, const Graph& successors,
                            std::vector<bool>& marked) {
  const std::vector<bool> all(choices.may_end.size(), true);
  mark_reachable(reversed(state_graph(choices, successors, all), choices.state_count()), marked);
}

}  // namespace rloracle::control
