#include "rloracle/verify/sums.hpp"

#include <algorithm>
#include <numeric>

namespace rloracle::verifier {
namespace {

/// The same sum without a gcd of long numbers. False, with `sum` untouched, unless the x share one
/// denominator and the probabilities a short one.
bool add_next_in_words(Ball& sum, const Mdp& mdp, Index pair, const Balls& x) {
  const auto counts = [&](const Outcome& outcome) {
    return !outcome.terminated && !x[outcome.next_state].is_zero();
  };
  const Integer* shared = nullptr;
  std::uint32_t whole = 1;
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (!counts(outcome)) continue;
    const mpz_srcptr bottom = mpq_denref(raw(mdp.probability(outcome)));
    if (shared != nullptr && *shared != x[outcome.next_state].denominator) return false;
    if (mpz_size(bottom) > 1 || mpz_get_ui(bottom) > UINT32_MAX) return false;
    shared = &x[outcome.next_state].denominator;
    if (whole % mpz_get_ui(bottom) == 0) continue;
    const auto wider = std::lcm<std::uint64_t>(whole, mpz_get_ui(bottom));
    if (wider > UINT32_MAX) return false;
    whole = static_cast<std::uint32_t>(wider);
  }
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (!counts(outcome)) continue;
    const mpq_srcptr share = raw(mdp.probability(outcome));
    const std::uint64_t weight =
        mpz_get_ui(mpq_numref(share)) * (whole / mpz_get_ui(mpq_denref(share)));
    const Ball& next = x[outcome.next_state];
    mpz_addmul_ui(raw(sum.middle), raw(next.middle), weight);
    if (!next.radius.is_zero()) mpz_addmul_ui(raw(sum.radius), raw(next.radius), weight);
  }
  if (shared != nullptr) mpz_mul_ui(raw(sum.denominator), raw(*shared), whole);
  return true;
}

void set_expected_next(Ball& sum, const Mdp& mdp, Index pair, const Balls& x) {
  sum.clear();
  sum.denominator = 1;
  if (add_next_in_words(sum, mdp, pair, x)) return;
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (!outcome.terminated) sum.add(mdp.probability(outcome), x[outcome.next_state]);
  }
}

/// Σ π term, where set_term(term, pair) gives each action's.
template <class SetTerm>
Ball policy_mean(const Mdp& mdp, const Policy& policy, Index state, const SetTerm& set_term) {
  thread_local Ball term;
  Ball sum;
  for (const Index pair : mdp.pairs(state)) {
    if (!policy.takes(pair)) continue;
    set_term(term, pair);
    sum.add(policy[pair], term);
  }
  return sum;
}

}  // namespace

Ball expected_next(const Mdp& mdp, Index pair, const Balls& x) {
  Ball sum;
  set_expected_next(sum, mdp, pair, x);
  return sum;
}

void set_action_value(Ball& value, const Mdp& mdp, const Rational& discount, Index pair,
                      const Balls& v) {
  static const Rational certain = 1;
  const std::span<const Outcome> outcomes = mdp.outcomes(pair);
  set_expected_next(value, mdp, pair, v);
  value *= discount;
  if (std::ranges::count(outcomes, outcomes[0].reward, &Outcome::reward) == std::ssize(outcomes)) {
    return value.add(certain, mdp.reward(outcomes[0]));
  }
  thread_local Ball reward;
  reward.clear();
  for (const Outcome& outcome : outcomes) reward.add(mdp.probability(outcome), mdp.reward(outcome));
  value += reward;
}

Ball action_value(const Mdp& mdp, const Rational& discount, Index pair, const Balls& v) {
  Ball value;
  set_action_value(value, mdp, discount, pair, v);
  return value;
}

Ball policy_value(const Mdp& mdp, const Rational& discount, const Policy& policy, Index state,
                  const Balls& v) {
  return policy_mean(mdp, policy, state, [&](Ball& term, Index pair) {
    set_action_value(term, mdp, discount, pair, v);
  });
}

Ball policy_next(const Mdp& mdp, const Policy& policy, Index state, const Balls& x) {
  return policy_mean(mdp, policy, state,
                     [&](Ball& term, Index pair) { set_expected_next(term, mdp, pair, x); });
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
