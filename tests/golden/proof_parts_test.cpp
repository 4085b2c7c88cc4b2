#include <boost/test/unit_test.hpp>

#include "rloracle/verify/ball.hpp"
#include "rloracle/verify/graph.hpp"
#include "rloracle/verify/grid_steps.hpp"
#include "rloracle/verify/three_words.hpp"
#include "support/random_models.hpp"

namespace rloracle::testing {
namespace {

using verifier::Ball;

Enclosure ends_of(const Ball& x) {
  return {fraction(x.middle - x.radius, x.denominator),
          fraction(x.middle + x.radius, x.denominator)};
}

BOOST_AUTO_TEST_CASE(balls_contain_the_results_of_interval_arithmetic) {
  Draws draws(1);
  const auto ball = [&] {
    return Ball{draws.between(-9, 9), draws.between(0, 3), draws.between(1, 12)};
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const Ball x = ball();
    const Ball y = ball();
    const Enclosure a = ends_of(x);
    const Enclosure b = ends_of(y);
    const Rational weight = fraction(draws.between(-4, 4), 3);
    Ball sum = x;
    sum.add(weight, y);
    BOOST_TEST((ends_of(sum) == a + weight * b));
    BOOST_TEST((ends_of(x - y) == a - b));
    BOOST_TEST(ends_of(x * y).contains(a * b));
    BOOST_TEST((ends_of(larger(x, y)) ==
                Enclosure(std::max(a.lower, b.lower), std::max(a.upper, b.upper))));
    BOOST_TEST(at_most(x, y) == (a.upper <= b.lower));
    BOOST_TEST(std::clamp(x.lower_sign(), -1, 1) == a.lower.sign());
    BOOST_TEST(std::clamp(x.upper_sign(), -1, 1) == a.upper.sign());
    BOOST_TEST((ends_of(x.magnitude()) == Enclosure(a.magnitude())));
    if (a.lower > 0) BOOST_TEST((ends_of(reciprocal(x)) == 1 / a));
    Ball rounded = x;
    rounded.round_to(7);
    BOOST_TEST(ends_of(rounded).contains(a));
  }
}

BOOST_AUTO_TEST_CASE(three_words_agree_with_integers_of_any_length) {
  Draws draws(3);
  const auto number = [&](int pieces) {
    Integer x;  // runs of zeros and ones carry from word to word
    for (int k = 0; k < pieces; ++k) {
      x = (x << 16) + (draws.percent(50) ? 0xffff * draws.between(0, 1) : draws.between(0, 0xffff));
    }
    return draws.percent(50) ? x : Integer(-x);
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const int pieces = draws.between(0, 3);
    const Integer start = number(11);
    const Integer factor = number(pieces);
    const Integer x = number(11 - pieces);
    const Integer divisor = abs(number(draws.between(1, 3))) + 1;
    verifier::ThreeWords sum(start);
    sum.add_product(static_cast<std::int64_t>(factor), verifier::ThreeWords(x));
    BOOST_TEST_REQUIRE(static_cast<Integer>(sum) == start + factor * x);
    sum.divide(static_cast<std::int64_t>(divisor));
    BOOST_TEST_REQUIRE(static_cast<Integer>(sum) == (start + factor * x) / divisor);
  }
}

/// One step more, in plain fractions.
std::vector<Rational> stepped_back(const Mdp& mdp, const Question& question,
                                   const std::vector<Rational>& later) {
  std::vector<Rational> v(later.size());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    Rational q;
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const Rational next = outcome.terminated ? 0 : question.discount * later[outcome.next_state];
      q += mdp.probability(outcome) * (mdp.reward(outcome) + next);
    }
    Rational& own = v[mdp.state_of(pair)];
    if (question.policy) {
      own += (*question.policy)[pair] * q;
    } else {
      own = pair == mdp.pairs(mdp.state_of(pair)).front() ? q : std::max(own, q);
    }
  }
  return v;
}

BOOST_AUTO_TEST_CASE(steps_on_a_coarse_grid_keep_the_true_values_within_their_radii) {
  Draws draws(4);
  int tried = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const Mdp mdp = random_mdp(draws, {.states = 5, .most_actions = 3, .most_outcomes = 2});
    Question question{.discount = fraction(draws.between(0, 4), 4)};
    if (trial % 2 == 0) question.policy = random_policy(draws, mdp);
    question.horizon = 6;
    std::optional<Integer> grid;  // exact without one
    if (trial % 7 > 0) grid = Integer(1) << (trial % 7 - 1);
    auto steps = verifier::GridSteps::of(mdp, question, grid);
    if (!steps) continue;
    ++tried;
    std::vector<Rational> truth(mdp.state_count());
    verifier::Balls v(truth.size());
    verifier::Balls later;
    for (int step = 1; step <= 6; ++step) {
      later.swap(v);
      steps->step_back(later, v);
      truth = stepped_back(mdp, question, truth);
      for (Index state = 0; state < truth.size(); ++state) {
        BOOST_TEST_REQUIRE(ends_of(v[state]).contains(truth[state]));
        BOOST_TEST_REQUIRE(v[state].radius <= (grid ? 2 * step : 0));
      }
    }
  }
  BOOST_TEST(tried > 1000);
}

/// A state is in an end component exactly when it is in a closed class of some choice of pairs.
std::vector<bool> end_components_by_enumeration(const Mdp& mdp) {
  std::vector<bool> inside(mdp.state_count());
  for (unsigned subset = 1; subset < 1U << mdp.pair_count(); ++subset) {
    std::vector<unsigned> reach(mdp.state_count());
    unsigned used = 0;
    unsigned targets = 0;
    bool ends = false;
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      if ((subset >> pair & 1U) == 0) continue;
      used |= 1U << mdp.state_of(pair);
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        ends = ends || outcome.terminated;
        targets |= reach[mdp.state_of(pair)] |= 1U << outcome.next_state;
      }
    }
    if (ends || targets != used) continue;
    for (Index via = 0; via < mdp.state_count(); ++via) {
      for (unsigned& set : reach) set |= (set >> via & 1U) != 0 ? reach[via] : 0;
    }
    if (!std::ranges::all_of(reach, [&](unsigned set) { return set == 0 || set == used; }))
      continue;
    for (Index s = 0; s < mdp.state_count(); ++s) inside[s] = inside[s] || reach[s] != 0;
  }
  return inside;
}

BOOST_AUTO_TEST_CASE(end_components_agree_with_their_definition) {
  Draws draws(2);
  for (int trial = 0; trial < 300; ++trial) {
    const Mdp mdp = random_mdp(draws, {.states = 5, .most_actions = 2, .most_outcomes = 2});
    BOOST_TEST((verifier::in_end_component(mdp, std::vector<bool>(mdp.pair_count(), true)) ==
                end_components_by_enumeration(mdp)));
  }
}

}  // namespace
}  // namespace rloracle::testing
