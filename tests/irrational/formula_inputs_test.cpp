#include <algorithm>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/formula.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/generate/generate.hpp"
#include "rloracle/verify/verify.hpp"
#include "solve/asking.hpp"

namespace rloracle::testing {
namespace {

/// A formula whose value is x, though nothing shows it.
Real disguised(const Rational& x) {
  static const Real one = parse_formula("sqrt(2)*sqrt(3)/sqrt(6)");
  return Real(x) * one;
}

Mdp disguised(const Mdp& mdp) {
  MdpBuilder builder{mdp.states(), mdp.actions()};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (Outcome outcome : mdp.outcomes(pair)) {
      outcome.probability = builder.probabilities.intern_real(disguised(mdp.probability(outcome)));
      outcome.reward = builder.rewards.intern_real(disguised(mdp.reward(outcome)));
      builder.rows.push_back({mdp.state_of(pair), mdp.action_of(pair), outcome});
    }
  }
  return std::move(builder).build();
}

Question disguised(const Mdp& mdp, Question question) {
  std::vector<Real> shares;
  for (const Rational& share : *question.start) shares.push_back(disguised(share));
  question.start = StateDistribution::of_reals(shares);
  if (!question.policy) return question;
  shares.clear();
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    shares.push_back(disguised((*question.policy)[pair]));
  }
  question.policy = Policy::of_reals(mdp, shares);
  return question;
}

}  // namespace

BOOST_AUTO_TEST_CASE(disguised_fractions_give_enclosures_of_the_exact_answer) {
  using enum Quantity;
  int compared = 0;
  for (int seed = 0; seed < 90; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Mdp mdp =
        random_mdp(draws, {.states = 5, .percent_terminated = 30, .percent_zero_reward = 40});
    Question question{
        .discount = std::array{fraction(9, 10), Rational(1), 1 - power(10, -25)}[seed % 3],
        .start = draws.distribution(mdp.state_count()),
        .quantities = {v, q, advantage, objective},
        .exact = true};
    if (seed % 5 == 0) question.horizon = 7;
    if (seed % 2 == 0) {
      question.policy = random_policy(draws, mdp);
      question.quantities.insert({occupancy, gradient, natural_gradient, variance, episode_length});
    }
    if (refusal(mdp, question) != "no refusal") continue;
    const Solution exact = solve(mdp, question);
    question.exact = false;
    question.digits = seed % 4 < 2 ? 5 : 70;
    const Model model{disguised(mdp)};
    question = disguised(mdp, question);
    const Solution enclosed = solve(model.mdp, question);
    for (const auto& [quantity, values] : exact.values) {
      BOOST_TEST_REQUIRE(enclosed.values.at(quantity).radius() * 4 <= power(10, -*question.digits));
      for (Index i = 0; i < values.size(); ++i) {
        BOOST_TEST_REQUIRE(enclosed.values.at(quantity)[i].contains(values[i]),
                           info(quantity).name);
      }
    }
    for (Index pair = 0; exact.control && pair < mdp.pair_count(); ++pair) {
      BOOST_TEST_REQUIRE((enclosed.control->optimal[pair] || !exact.control->optimal[pair]));
    }
    if (question.horizon) question.quantities.erase(natural_gradient);
    const Verification result = verify(parse_golden(generate_golden(model, question), "file"));
    BOOST_TEST_REQUIRE(
        result.passed(),
        (result.passed() ? "" : result.objection->entry + ": " + result.objection->reason));
    ++compared;
  }
  BOOST_TEST(compared >= 70);
}

BOOST_AUTO_TEST_CASE(a_built_formula_reads_back_from_its_text) {
  const Real root = square_root(Real(2));
  const Real x = raised(Real() - root, Real(3)) / (Real(fraction(1, 3)) / root) -
                 (logarithm(Real(3)) - raised(raised(root, root), Real(fraction(-1, 2)))) *
                     poisson_tail(root, 3);
  BOOST_TEST(same_formula(parse_formula(x.text()), x), x.text());
}

// Sutton and Barto, example 4.2, with no tail cut; the values are from a separate interval solve.
BOOST_AUTO_TEST_CASE(jacks_car_rental_has_its_known_values_and_policy) {
  const Mdp mdp = load_case("car-rental").mdp;
  const Solution solution = solve(mdp, {.discount = fraction(9, 10)});
  const auto check = [&](Index here, Index there, const char* value, const char* moved) {
    const Index state = 21 * here + there;
    BOOST_TEST(to_decimal(solution.values.at(Quantity::v)[state].lower, 15) == value);
    BOOST_TEST(mdp.actions()[mdp.action_of(solution.control->chosen[state])] == moved);
  };
  check(0, 0, "421.414063396512271", "0");
  check(10, 10, "574.948323985246576", "0");
  check(20, 0, "554.947706036142024", "5");
  check(0, 20, "567.768508796316225", "-4");
  check(20, 20, "636.989606804367288", "0");
  BOOST_TEST(std::ranges::count(solution.control->optimal, true) == 441);
}

}  // namespace rloracle::testing
