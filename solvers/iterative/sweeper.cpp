#include "rloracle/iterative/sweeper.hpp"

#include "rloracle/values/matrices.hpp"

namespace rloracle::iterative {
namespace {

control::DecisionProblem one_row_per_state(const Mdp& mdp, const Policy& policy,
                                           const Rational& discount) {
  std::vector<Index> first_row(mdp.state_count() + 1);
  std::iota(first_row.begin(), first_row.end(), 0);
  return {
      {std::move(first_row)}, state_transitions(mdp, policy, discount), state_rewards(mdp, policy)};
}

}  // namespace

Sweeper::Sweeper(const Mdp& mdp, const std::optional<Policy>& policy, const Rational& discount,
                 bool in_place)
    : problem_(policy ? one_row_per_state(mdp, *policy, discount)
                      : control::DecisionProblem::of(mdp, discount)),
      in_place_(in_place),
      next_(mdp.state_count()) {
  std::vector<long> depths(mdp.state_count(), 1);
  for (Index state = 0; in_place && state < mdp.state_count(); ++state) {
    for (const Index row : problem_.choices.rows(state)) {
      for (const Index next : problem_.transitions.pattern()[row]) {
        if (next < state) depths[state] = std::max(depths[state], depths[next] + 1);
      }
    }
    depth_ = std::max(depth_, depths[state]);
  }
}

Integer Sweeper::row_denominators() const {
  Integer common = 1;
  problem_.transitions.visit([&](const auto& entries) {
    for (const auto& below : entries.denominator) common = lcm(common, Integer(below));
  });
  return common;
}

double Sweeper::exact_growth() const { return log2_of(row_denominators()) * double(depth_); }

void Sweeper::start_exactly(std::span<const Rational> values) {
  unit_ = 1;
  for (const Scale& scale : problem_.rewards.scales()) unit_ = lcm(unit_, scale.denominator);
  for (const Rational& value : values) unit_ = lcm(unit_, denominator(value));
  const Integer per_update = row_denominators();
  primes_ = lcm(unit_, per_update);
  growth_ = pow(per_update, static_cast<unsigned>(depth_));
  start(values);
}

void Sweeper::start_rounded(std::span<const Rational> values, long bits) {
  unit_ = Integer(1) << bits;
  primes_ = 2;
  start(values);
}

void Sweeper::start(std::span<const Rational> values) {
  for (const Rational& value : values) values_.push_back(round_down(value * unit_));
  rewards_.resize(problem_.rewards.size());
  for (Index row = 0; row < rewards_.size(); ++row) {
    set_product(rewards_[row], problem_.rewards.numerator(row), unit_);
    mpz_fdiv_q(raw(rewards_[row]), raw(rewards_[row]),
               raw(problem_.rewards.scale(row).denominator));
  }
}

Rational Sweeper::sweep() {
  if (growth_ != 1) {
    unit_ *= growth_;
    for (Integer& value : values_) value *= growth_;
    for (Integer& reward : rewards_) reward *= growth_;
  }
  const Graph& pattern = problem_.transitions.pattern();
  Integer largest_change;
  Integer sum;
  Integer below;
  problem_.transitions.visit([&](const auto& entries) {
    for (Index state = 0; state < values_.size(); ++state) {
      const IndexRange rows = problem_.choices.rows(state);
      Integer& best = next_[state] = 0;
      for (const Index row : rows) {
        sum = 0;
        for (const Index k : pattern.edges(row)) {
          add_product(sum, raw(values_[pattern.target[k]]), entries.coefficient[k]);
        }
        mpz_fdiv_q(raw(sum), raw(sum), raw(below = entries.denominator[row]));
        sum += rewards_[row];
        if (row == rows.front() || sum > best) best.swap(sum);
      }
      mpz_sub(raw(sum), raw(best), raw(values_[state]));
      if (mpz_cmpabs(raw(sum), raw(largest_change)) > 0) largest_change = abs(sum);
      if (in_place_) values_[state].swap(best);
    }
  });
  if (!in_place_) values_.swap(next_);
  Rational change;
  mpq_set_num(raw(change), raw(largest_change));
  mpq_set_den(raw(change), raw(unit_));
  cancel(mpq_numref(raw(change)), mpq_denref(raw(change)), primes_);
  return change;
}

EnclosureVector Sweeper::values() const {
  EnclosureVector result(values_.size());
  const Index scale = result.add_scale({unit_, 0, primes_});
  for (Index state = 0; state < result.size(); ++state) {
    result.set(state, raw(values_[state]), scale);
  }
  return result;
}

}  // namespace rloracle::iterative
