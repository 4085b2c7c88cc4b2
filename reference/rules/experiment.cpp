#include "rloracle/rules/experiment.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

/// By state: whether some path leads to an arc for which `wanted(state, arc)` holds.
template <class Wanted>
std::vector<bool> leads_to(const Chain& chain, Wanted wanted) {
  std::vector<std::vector<Index>> sources(chain.size());
  std::vector<Index> pending;
  for (Index state = 0; state < chain.size(); ++state) {
    for (const Arc& arc : chain[state]) {
      if (!arc.terminated) sources[arc.next_state].push_back(state);
      if (wanted(state, arc)) pending.push_back(state);
    }
  }
  std::vector<bool> leads(chain.size());
  while (!pending.empty()) {
    const Index state = pending.back();
    pending.pop_back();
    if (leads[state]) continue;
    leads[state] = true;
    pending.insert(pending.end(), sources[state].begin(), sources[state].end());
  }
  return leads;
}

}  // namespace

std::vector<Index> Experiment::columns_among(Index count) const {
  if (!columns.empty()) return columns;
  std::vector<Index> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

const StateDistribution& Experiment::required_start() const {
  if (!start) throw InputError("this estimator needs a start distribution; give --start");
  return *start;
}

Chain chain_from(const Experiment& experiment, const std::vector<Index>& origins) {
  const Mdp& mdp = *experiment.mdp;
  Chain chain(mdp.state_count());
  for (std::vector<Index> pending = origins; !pending.empty();) {
    const Index state = pending.back();
    pending.pop_back();
    if (!chain[state].empty()) continue;
    for (const Index pair : mdp.pairs(state)) {
      if (!experiment.policy.takes(pair)) continue;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        chain[state].push_back({pair, outcome.next_state,
                                experiment.policy[pair] * mdp.probability(outcome),
                                mdp.reward(outcome), outcome.terminated});
        if (!outcome.terminated) pending.push_back(outcome.next_state);
      }
    }
  }
  return chain;
}

std::vector<Index> endless_states(const Chain& chain) {
  const std::vector<bool> ends =
      leads_to(chain, [](Index, const Arc& arc) { return arc.terminated; });
  std::vector<Index> endless;
  for (Index state = 0; state < chain.size(); ++state) {
    if (!chain[state].empty() && !ends[state]) endless.push_back(state);
  }
  return endless;
}

Chain episode_chain(const Experiment& experiment, const std::vector<Index>& origins,
                    bool must_end) {
  Chain chain = chain_from(experiment, origins);
  const std::vector<bool> pays = leads_to(chain, [&](Index state, const Arc& arc) {
    return arc.reward != 0 || experiment.entry(state) != 0;
  });
  for (std::vector<Arc>& arcs : chain) {
    for (Arc& arc : arcs) arc.terminated = arc.terminated || !pays[arc.next_state];
  }
  if (!must_end) return chain;

  const std::vector<Index> endless = endless_states(chain);
  if (!endless.empty()) {
    throw DomainError(fmt::format(
        "episodes that reach {} never end, so an undiscounted sum over them has no value; use a "
        "discount below 1 or a policy that ends",
        name_some(experiment.mdp->states(), endless)));
  }
  return chain;
}

Rational largest_magnitude(std::span<const Rational> values) {
  Rational largest;
  for (const Rational& value : values) largest = std::max(largest, abs(value));
  return largest;
}

std::vector<Index> support(const StateDistribution& distribution) {
  std::vector<Index> states;
  for (Index state = 0; state < distribution.size(); ++state) {
    if (distribution[state] != 0) states.push_back(state);
  }
  return states;
}

StateDistribution restart_distribution(const Experiment& experiment) {
  StateDistribution restart = experiment.required_start();
  Rational total;
  for (Index state = 0; state < restart.size(); ++state) {
    if (experiment.mdp->is_terminal(state)) restart[state] = 0;
    total += restart[state];
  }
  if (total == 0) {
    throw DomainError(
        "every start state is terminal, so no step can be taken; give another --start");
  }
  for (Rational& share : restart) share /= total;
  return restart;
}

}  // namespace rloracle
