#include "solve/asking.hpp"

namespace rloracle::testing {
namespace {

Numbers plain_values_within(const Mdp& mdp, const Numbers& weights, const Rational& discount,
                            std::size_t horizon) {
  Numbers v(mdp.state_count());
  for (std::size_t step = 0; step < horizon; ++step) {
    const Numbers q = plain_backup(mdp, discount, v);
    v.assign(v.size(), 0);
    for (Index pair = 0; pair < q.size(); ++pair) v[mdp.state_of(pair)] += weights[pair] * q[pair];
  }
  return v;
}

Numbers weights_of(const Mdp& mdp, const Policy& policy) {
  Numbers weights;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) weights.push_back(policy[pair]);
  return weights;
}

Rational plain_objective(const Mdp& mdp, const Question& question, const Numbers& weights) {
  const Numbers v = question.horizon
                        ? plain_values_within(mdp, weights, question.discount, *question.horizon)
                        : *plain_values(mdp, weights, question.discount);
  Rational sum;
  for (Index state = 0; state < v.size(); ++state) sum += (*question.start)[state] * v[state];
  return sum;
}

/// A random question whose equations have one solution.
std::pair<Mdp, Question> random_question(Draws& draws, int trial) {
  const Numbers discounts = {0, fraction(9, 10), 1, 1 - power(10, -25)};
  for (;;) {
    Mdp mdp = random_mdp(draws, {.states = draws.between(1, trial % 7 == 0 ? 14 : 5)});
    Question question{discounts[trial % 4], random_policy(draws, mdp),
                      draws.distribution(mdp.state_count())};
    if (trial % 3 == 0) question.horizon = draws.between(1, 6);
    if (plain_values(mdp, *question.policy, question.discount)) return {mdp, question};
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(values_agree_with_plain_elimination_and_plain_recursion) {
  Draws draws(1);
  for (int trial = 0; trial < 120; ++trial) {
    const auto [mdp, question] = random_question(draws, trial);
    const Numbers weights = weights_of(mdp, *question.policy);
    const Rational& discount = question.discount;
    const Numbers later = question.horizon
                              ? plain_values_within(mdp, weights, discount, *question.horizon - 1)
                              : *plain_values(mdp, weights, discount);
    const Numbers q = plain_backup(mdp, discount, later);
    BOOST_TEST(exact_values(mdp, question, Quantity::q) == q);
    const Rational objective = plain_objective(mdp, question, weights);
    BOOST_TEST(exact_values(mdp, question, Quantity::objective)[0] == objective);

    // J is also the occupancy's sum of expected rewards, and advantages average to 0.
    const Numbers visits = exact_values(mdp, question, Quantity::occupancy);
    const Numbers advantages = exact_values(mdp, question, Quantity::advantage);
    const Numbers rewards = plain_backup(mdp, 0, later);
    Rational earned;
    Numbers mean_advantage(mdp.state_count());
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      earned += visits[mdp.state_of(pair)] * weights[pair] * rewards[pair];
      mean_advantage[mdp.state_of(pair)] += weights[pair] * advantages[pair];
    }
    BOOST_TEST(earned == objective);
    BOOST_TEST(mean_advantage == Numbers(mdp.state_count()));
  }
}

BOOST_AUTO_TEST_CASE(the_gradient_is_the_limit_of_difference_quotients_of_the_objective) {
  // Raising a logit by ln(1 + h) multiplies its weight by 1 + h, which keeps everything rational.
  const Rational h = power(10, -120);
  Draws draws(2);
  for (int trial = 1; trial < 40; ++trial) {
    const auto [mdp, question] = random_question(draws, trial);
    const Numbers weights = weights_of(mdp, *question.policy);
    const Rational objective = plain_objective(mdp, question, weights);
    const Numbers gradient = exact_values(mdp, question, Quantity::gradient);
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      Numbers moved = weights;
      moved[pair] *= 1 + h;
      for (const Index other : mdp.pairs(mdp.state_of(pair))) moved[other] /= 1 + h * weights[pair];
      const Rational quotient = (plain_objective(mdp, question, moved) - objective) / h;
      BOOST_TEST(abs(quotient - gradient[pair]) < power(10, -60));
    }
  }
}

BOOST_AUTO_TEST_CASE(the_natural_gradient_is_the_least_solution_of_the_fisher_equations) {
  Draws draws(3);
  for (int trial = 0; trial < 40; ++trial) {
    const auto [mdp, question] = random_question(draws, trial);
    const Numbers gradient = exact_values(mdp, question, Quantity::gradient);
    const Numbers natural = exact_values(mdp, question, Quantity::natural_gradient);
    const Numbers visits = exact_values(mdp, question, Quantity::occupancy);
    const Policy& policy = *question.policy;
    for (Index state = 0; state < mdp.state_count(); ++state) {
      Rational mean;
      Rational sum;
      for (const Index pair : mdp.pairs(state)) {
        mean += policy[pair] * natural[pair];
        sum += natural[pair];
      }
      BOOST_TEST(sum == 0);
      for (const Index pair : mdp.pairs(state)) {
        BOOST_TEST(visits[state] * policy[pair] * (natural[pair] - mean) == gradient[pair]);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_loop_that_pays_nothing_has_finite_values_and_endless_visits) {
  MdpBuilder builder;
  builder.add("a", "in", "loop", 1, 3).add("a", "out", "end", 1, 1).add("loop", "in", "loop", 1, 0);
  const Mdp mdp = std::move(builder).build();
  Question question{1, Policy::uniform(mdp), Numbers{1, 0, 0}};
  BOOST_TEST(exact_values(mdp, question, Quantity::v) == (Numbers{2, 0, 0}));
  BOOST_TEST(exact_values(mdp, question, Quantity::gradient) ==
             (Numbers{fraction(1, 2), fraction(-1, 2), 0}));
  question.quantities = {Quantity::occupancy};
  BOOST_TEST(refusal(mdp, question).find("infinite in 'loop'") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(values_that_do_not_exist_are_refused_by_kind_and_state) {
  const Rational half = fraction(1, 2);
  MdpBuilder builder;
  builder.add("up", "a", "up2", 1, -1).add("up2", "a", "up", 1, 2).add("down", "a", "down", 1, -1);
  builder.add("both", "a", "up", half, 0).add("both", "a", "down", half, 0);
  builder.add("coin", "a", "coin", half, 1).add("coin", "a", "coin", half, -1);
  builder.add("fine", "a", "end", 1, 1);
  const Mdp mdp = std::move(builder).build();
  BOOST_TEST(refusal(mdp, {1, Policy::uniform(mdp)})
                 .find("infinite (+inf) in 'up', 'up2'; infinite (-inf) in 'down'; undefined in "
                       "'both', 'coin'.") != std::string::npos);
}

}  // namespace rloracle::testing
