#include "rloracle/values/matrices.hpp"

#include "rloracle/values/pooled_matrix.hpp"

namespace rloracle {
namespace {

/// The terms of a row per pair: each outcome's probability, in the column that column_of gives it.
template <class ColumnOf>
auto terms_by_pair(const Mdp& mdp, ColumnOf column_of) {
  return [&mdp, column_of](Index pair, auto add) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const Index column = column_of(outcome);
      if (column != no_index) add(column, 0, outcome.probability);
    }
  };
}

/// The same with a row per state, averaged over the policy's actions.
template <class ColumnOf>
auto terms_by_state(const Mdp& mdp, const Policy& policy, ColumnOf column_of) {
  return [&mdp, &policy, of_pair = terms_by_pair(mdp, column_of)](Index state, auto add) {
    for (const Index pair : mdp.pairs(state)) {
      if (!policy.takes(pair)) continue;
      const Index share = policy.pool_index(pair);
      of_pair(pair, [&](Index column, Index, Index chance) { add(column, share, chance); });
    }
  };
}

constexpr auto successor = [](const Outcome& outcome) {
  return outcome.terminated ? no_index : outcome.next_state;
};
constexpr auto reward_index = [](const Outcome& outcome) { return outcome.reward; };

}  // namespace

SparseMatrix pair_transitions(const Mdp& mdp, const Rational& factor) {
  return pooled_matrix({mdp.pair_count(), mdp.state_count(), mdp.outcome_count()}, factor,
                       unit_pool(), mdp.probabilities(), terms_by_pair(mdp, successor));
}

SparseMatrix state_transitions(const Mdp& mdp, const Policy& policy, const Rational& factor) {
  return pooled_matrix({mdp.state_count(), mdp.state_count(), mdp.outcome_count()}, factor,
                       policy.pool(), mdp.probabilities(), terms_by_state(mdp, policy, successor));
}

SparseMatrix policy_matrix(const Mdp& mdp, const Policy& policy) {
  return pooled_matrix({mdp.state_count(), mdp.pair_count(), mdp.pair_count()}, 1, policy.pool(),
                       unit_pool(), [&](Index state, auto add) {
                         for (const Index pair : mdp.pairs(state)) {
                           add(pair, policy.pool_index(pair), 0);
                         }
                       });
}

EnclosureVector pair_rewards(const Mdp& mdp) {
  return pooled_means({mdp.pair_count(), mdp.rewards().size(), mdp.outcome_count()}, unit_pool(),
                      mdp.probabilities(), mdp.rewards(), terms_by_pair(mdp, reward_index));
}

EnclosureVector state_rewards(const Mdp& mdp, const Policy& policy) {
  return pooled_means({mdp.state_count(), mdp.rewards().size(), mdp.outcome_count()}, policy.pool(),
                      mdp.probabilities(), mdp.rewards(),
                      terms_by_state(mdp, policy, reward_index));
}

EnclosureVector spread_to_pairs(const Mdp& mdp, const EnclosureVector& by_state) {
  std::vector<Index> states(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) states[pair] = mdp.state_of(pair);
  return gather(by_state, states);
}

EnclosureVector widened_where_acting(const Mdp& mdp, EnclosureVector by_state,
                                     const Rational& radius) {
  by_state.widen(radius);
  const Integer zero;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) by_state.set(state, raw(zero), EnclosureVector::integers);
  }
  return by_state;
}

}  // namespace rloracle
