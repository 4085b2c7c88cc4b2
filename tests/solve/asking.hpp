#pragma once

#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/solve/solve.hpp"
#include "support/plain_elimination.hpp"
#include "support/random_models.hpp"

namespace rloracle::testing {

using Numbers = std::vector<Rational>;

/// The exact solution, after checking that enclosures of 3 and of 40 digits contain it.
inline Solution solve_both_ways(const Mdp& mdp, Question question) {
  question.exact = true;
  Solution exact = solve(mdp, question);
  question.exact = false;
  for (const long digits : {3, 40}) {
    question.digits = digits;
    const Solution enclosed = solve(mdp, question);
    for (const auto& [quantity, values] : enclosed.values) {
      BOOST_TEST_REQUIRE(values.radius() * 4 <= power(10, -digits));
      const Numbers truth = exact.values.at(quantity).midpoints();
      for (Index i = 0; i < values.size(); ++i) {
        BOOST_TEST_REQUIRE(values[i].contains(truth[i]), info(quantity).name << " " << i);
      }
    }
    for (Index pair = 0; exact.control && pair < mdp.pair_count(); ++pair) {
      BOOST_TEST_REQUIRE((enclosed.control->optimal[pair] || !exact.control->optimal[pair]));
    }
  }
  return exact;
}

inline Numbers exact_values(const Mdp& mdp, Question question, Quantity quantity) {
  question.quantities = {quantity};
  return solve_both_ways(mdp, question).values.at(quantity).midpoints();
}

inline std::string refusal(const Mdp& mdp, const Question& question) {
  try {
    (void)solve(mdp, question);
  } catch (const DomainError& error) {
    return error.what();
  }
  return "no refusal";
}

/// By pair: Σ p (r + γ v').
inline Numbers plain_backup(const Mdp& mdp, const Rational& discount, const Numbers& v) {
  Numbers q(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const Rational later = outcome.terminated ? Rational(0) : v[outcome.next_state];
      q[pair] += mdp.probability(outcome) * (mdp.reward(outcome) + discount * later);
    }
  }
  return q;
}

/// Calls use(policy) for every deterministic policy.
template <class Use>
void for_each_policy(const Mdp& mdp, Use use) {
  std::vector<Index> chosen;
  for (Index state = 0; state < mdp.state_count(); ++state) chosen.push_back(mdp.pairs(state)[0]);
  for (Index state = 0; state < mdp.state_count();) {
    use(Policy::deterministic(mdp, chosen));
    for (state = 0; state < mdp.state_count(); ++state) {
      if (++chosen[state] <= mdp.pairs(state).back()) break;
      chosen[state] = mdp.pairs(state)[0];
    }
  }
}

}  // namespace rloracle::testing
