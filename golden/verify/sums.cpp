#include "rloracle/verify/sums.hpp"

namespace rloracle::verifier {

Ball expected_next(const Mdp& mdp, Index pair, const Balls& x) {
  Ball sum;
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (!outcome.terminated) sum.add(mdp.probability(outcome), x[outcome.next_state]);
  }
  return sum;
}

Ball action_value(const Mdp& mdp, const Rational& discount, Index pair, const Balls& v) {
  thread_local Ball reward;
  reward.middle = 0;
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    reward.add(mdp.probability(outcome), mdp.reward(outcome));
  }
  return discount * expected_next(mdp, pair, v) + reward;
}

Ball policy_value(const Mdp& mdp, const Rational& discount, const Policy& policy, Index state,
                  const Balls& v) {
  Ball sum;
  for (const Index pair : mdp.pairs(state)) {
    if (policy.takes(pair)) sum.add(policy[pair], action_value(mdp, discount, pair, v));
  }
  return sum;
}

Ball policy_next(const Mdp& mdp, const Policy& policy, Index state, const Balls& x) {
  Ball sum;
  for (const Index pair : mdp.pairs(state)) {
    if (policy.takes(pair)) sum.add(policy[pair], expected_next(mdp, pair, x));
  }
  return sum;
}

Ball policy_variance(const Mdp& mdp, const Rational& discount, const Policy& policy, Index state,
                     const Ball& mean, const Balls& v, const Balls& variance) {
  Ball sum = (discount * discount) * policy_next(mdp, policy, state, variance);
  for (const Index pair : mdp.pairs(state)) {
    if (!policy.takes(pair)) continue;
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      Ball surprise = Ball::of(mdp.reward(outcome)) - mean;
      if (!outcome.terminated) surprise.add(discount, v[outcome.next_state]);
      sum.add(policy[pair] * mdp.probability(outcome), surprise * surprise);
    }
  }
  return sum;
}

Balls inflow(const Mdp& mdp, const Rational& discount, const Policy& policy, const Balls& x) {
  Balls sums(mdp.state_count());
  Ball leaving;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!policy.takes(pair) || x[mdp.state_of(pair)].is_zero()) continue;
    leaving = x[mdp.state_of(pair)];
    (leaving *= policy[pair]) *= discount;
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      if (!outcome.terminated) sums[outcome.next_state].add(mdp.probability(outcome), leaving);
    }
  }
  return sums;
}

Balls first_occupancy(const Mdp& mdp, const StateDistribution& start) {
  Balls occupancy(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (!mdp.is_terminal(state)) occupancy[state] = Ball::of(start[state]);
  }
  return occupancy;
}

}  // namespace rloracle::verifier
