#include "rloracle/control/reachability.hpp"

#include <algorithm>

namespace rloracle::control {
namespace {

Graph state_graph(const Choices& choices, const Graph& successors,
                  const std::vector<bool>& allowed) {
  Graph graph;
  graph.target.reserve(successors.target.size());
  std::vector<Index> seen_from(choices.state_count(), no_index);
  for (Index state = 0; state < choices.state_count(); ++state) {
    for (const Index row : choices.rows(state)) {
      if (!allowed[row]) continue;
      for (const Index next : successors[row]) {
        if (std::exchange(seen_from[next], state) != state) graph.target.push_back(next);
      }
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

Graph state_predecessors(const Choices& choices, const Graph& successors,
                         const std::vector<bool>& allowed) {
  return reversed(state_graph(choices, successors, allowed), choices.state_count());
}

void choose_toward_end(const Choices& choices, const Graph& successors,
                       const std::vector<bool>& allowed, std::vector<Index>& chosen,
                       const std::vector<double>& probabilities) {
  choose_toward_end(choices, successors, state_predecessors(choices, successors, allowed), allowed,
                    chosen, probabilities);
}

void choose_toward_end(const Choices& choices, const Graph& successors, const Graph& predecessors,
                       const std::vector<bool>& allowed, std::vector<Index>& chosen,
                       const std::vector<double>& probabilities) {
  enum Stage : char { unseen, queued, settled };
  std::vector<Stage> stage(choices.state_count(), unseen);
  std::vector<Index> queue;
  const auto enqueue = [&](Index state) {
    if (stage[state] != unseen) return;
    queue.push_back(state);
    stage[state] = queued;
  };
  // The chance of ending or of entering a settled state; negative if neither can happen.
  const auto progress = [&](Index row) {
    if (!allowed[row]) return -1.0;
    bool any = choices.may_end[row];
    double entering = 0;
    double ending = 1;
    for (const Index k : successors.edges(row)) {
      const bool enters = stage[successors.target[k]] == settled;
      const double chance = probabilities.empty() ? 0 : probabilities[k];
      any |= enters;
      entering += enters ? chance : 0;
      ending -= chance;
    }
    const bool counts_end = choices.may_end[row] && !probabilities.empty();
    return any ? entering + (counts_end ? std::max(ending, 0.0) : 0) : -1.0;
  };
  for (Index state = 0; state < chosen.size(); ++state) {
    if (chosen[state] != no_index) enqueue(state);
  }
  for (Index state = 0; state < chosen.size(); ++state) {
    const auto ends = [&](Index row) { return allowed[row] && choices.may_end[row]; };
    if (std::ranges::any_of(choices.rows(state), ends)) enqueue(state);
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {  // NOLINT: the queue grows
    const Index state = queue[next];
    double most = -1;
    for (const Index row : chosen[state] == no_index ? choices.rows(state) : IndexRange(0, 0)) {
      if (const double amount = progress(row); amount > most) {
        most = amount;
        chosen[state] = row;
      }
    }
    stage[state] = settled;
    for (const Index earlier : predecessors[state]) enqueue(earlier);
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
  mark_reachable(state_predecessors(choices, successors, taken), ends);
  ends.flip();
  return ends;
}

void mark_states_leading_to(const Choices& choices, const Graph& successors,
                            std::vector<bool>& marked) {
  const std::vector<bool> all(choices.may_end.size(), true);
  mark_reachable(state_predecessors(choices, successors, all), marked);
}

}  // namespace rloracle::control
