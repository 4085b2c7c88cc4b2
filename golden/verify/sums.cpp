#include "rloracle/verify/sums.hpp"

#include <algorithm>
#include <numeric>

namespace rloracle::verifier {
namespace {

/// The same sum without a gcd of long numbers, if the x share one denominator and the probabilities
/// a short one.
std::optional<Ball> expected_next_in_words(const Mdp& mdp, Index pair, const Balls& x) {
  const auto counts = [&](const Outcome& outcome) {
    return !outcome.terminated && !x[outcome.next_state].is_zero();
  };
  const Integer* shared = nullptr;
  std::uint64_t whole = 1;
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (!counts(outcome)) continue;
    const mpz_srcptr bottom = mpq_denref(raw(mdp.probability(outcome)));
    if (shared != nullptr && *shared != x[outcome.next_state].denominator) return std::nullopt;
    if (mpz_cmp_ui(bottom, UINT32_MAX) > 0) return std::nullopt;
    shared = &x[outcome.next_state].denominator;
    whole = std::lcm<std::uint64_t>(whole, mpz_get_ui(bottom));
    if (whole > UINT32_MAX) return std::nullopt;
  }
  std::optional<Ball> sum(std::in_place);
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (!counts(outcome)) continue;
    const mpq_srcptr share = raw(mdp.probability(outcome));
    const std::uint64_t weight =
        mpz_get_ui(mpq_numref(share)) * (whole / mpz_get_ui(mpq_denref(share)));
    mpz_addmul_ui(raw(sum->middle), raw(x[outcome.next_state].middle), weight);
    mpz_addmul_ui(raw(sum->radius), raw(x[outcome.next_state].radius), weight);
  }
  if (shared != nullptr) mpz_mul_ui(raw(sum->denominator), raw(*shared), whole);
  return sum;
}

}  // namespace

Ball expected_next(const Mdp& mdp, Index pair, const Balls& x) {
  if (std::optional<Ball> quick = expected_next_in_words(mdp, pair, x)) return std::move(*quick);
  Ball sum;
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (!outcome.terminated) sum.add(mdp.probability(outcome), x[outcome.next_state]);
  }
  return sum;
}

Ball action_value(const Mdp& mdp, const Rational& discount, Index pair, const Balls& v) {
  static const Rational certain = 1;
  const std::span<const Outcome> outcomes = mdp.outcomes(pair);
  Ball value = discount * expected_next(mdp, pair, v);
  if (std::ranges::count(outcomes, outcomes[0].reward, &Outcome::reward) == std::ssize(outcomes)) {
    value.add(certain, mdp.reward(outcomes[0]));
    return value;
  }
  thread_local Ball reward;
  reward.middle = 0;
  for (const Outcome& outcome : outcomes) reward.add(mdp.probability(outcome), mdp.reward(outcome));
  return std::move(value += reward);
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
