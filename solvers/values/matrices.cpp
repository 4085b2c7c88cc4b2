#include "rloracle/values/matrices.hpp"

#include "rloracle/values/pooled_matrix.hpp"

namespace rloracle {
namespace {

/// A row per pair, with each outcome's probability in the column that column_of gives it, if any.
template <class ColumnOf>
SparseMatrix by_pair(const Mdp& mdp, Index columns, const Rational& factor, ColumnOf column_of) {
  return pooled_matrix({mdp.pair_count(), columns, mdp.outcome_count()}, factor, unit_pool(),
                       mdp.probabilities(), [&](Index pair, auto add) {
                         for (const Outcome& outcome : mdp.outcomes(pair)) {
                           const Index column = column_of(outcome);
                           if (column != no_index) add(column, 0, outcome.probability);
                         }
                       });
}

/// The same with a row per state, averaged over the policy's actions.
template <class ColumnOf>
SparseMatrix by_state(const Mdp& mdp, const Policy& policy, Index columns, const Rational& factor,
                      ColumnOf column_of) {
  return pooled_matrix({mdp.state_count(), columns, mdp.outcome_count()}, factor, policy.pool(),
                       mdp.probabilities(), [&](Index state, auto add) {
                         for (const Index pair : mdp.pairs(state)) {
                           if (!policy.takes(pair)) continue;
                           const Index share = policy.pool_index(pair);
                           for (const Outcome& outcome : mdp.outcomes(pair)) {
                             const Index column = column_of(outcome);
                             if (column != no_index) add(column, share, outcome.probability);
                           }
                         }
                       });
}

constexpr auto successor = [](const Outcome& outcome) {
  return outcome.terminated ? no_index : outcome.next_state;
};
constexpr auto reward_index = [](const Outcome& outcome) { return outcome.reward; };

}  // namespace

SparseMatrix pair_transitions(const Mdp& mdp, const Rational& factor) {
  return by_pair(mdp, mdp.state_count(), factor, successor);
}

SparseMatrix state_transitions(const Mdp& mdp, const Policy& policy, const Rational& factor) {
  return by_state(mdp, policy, mdp.state_count(), factor, successor);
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
  return apply(by_pair(mdp, mdp.rewards().size(), 1, reward_index),
               over_one_denominator(mdp.rewards().values()));
}

EnclosureVector state_rewards(const Mdp& mdp, const Policy& policy) {
  return apply(by_state(mdp, policy, mdp.rewards().size(), 1, reward_index),
               over_one_denominator(mdp.rewards().values()));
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
