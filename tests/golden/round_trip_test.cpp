#include <boost/test/unit_test.hpp>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/offered.hpp"
#include "rloracle/generate/generate.hpp"
#include "rloracle/solve/solve.hpp"
#include "rloracle/verify/verify.hpp"
#include "support/random_models.hpp"

namespace rloracle::testing {
namespace {

Question random_question(Draws& draws, const Mdp& mdp) {
  const std::array discounts = {Rational(0), fraction(9, 10), 1 - power(10, -12), Rational(1),
                                Rational(1)};
  Question question{discounts.at(draws.between(0, 4))};
  if (draws.percent(50)) {
    question.policy = draws.percent(50) ? random_policy(draws, mdp) : Policy::uniform(mdp);
  }
  question.start = draws.distribution(draws.between(1, 2));
  question.start->resize(mdp.state_count());
  if (draws.percent(25)) question.horizon = draws.between(1, 30);
  if (draws.percent(50)) question.digits = draws.between(1, 40);
  question.quantities = {Quantity::objective};
  for (const QuantityInfo& kind : quantities) {
    // These two often do not exist, which would leave the other quantities untried.
    const bool is_rare =
        kind.quantity == Quantity::stationary || kind.quantity == Quantity::episode_length;
    if (!why_not_offered(question, kind.quantity) && draws.percent(is_rare ? 10 : 60))
      question.quantities.insert(kind.quantity);
  }
  return question;
}

Model random_model(Draws& draws) {
  const bool idle_loops = draws.percent(50);
  return {
      random_mdp(draws, {.states = draws.percent(15) ? draws.between(2, 5) : draws.between(13, 16),
                         .most_outcomes = draws.between(1, 3),
                         .percent_terminated = draws.between(5, 30),
                         .percent_zero_reward = idle_loops ? 85 : 20,
                         .most_reward = draws.percent(50) ? 0 : 5})};
}

void require_overlap(const Golden& golden, const Solution& solved) {
  for (const auto& [quantity, values] : solved.values) {
    const std::vector<Enclosure> stated = golden.values.at(quantity).enclosures(golden.model.mdp);
    for (Index i = 0; i < values.size(); ++i) BOOST_REQUIRE(stated.at(i).overlaps(values[i]));
  }
}

BOOST_AUTO_TEST_CASE(random_questions_give_files_that_verify_until_a_number_is_moved) {
  int answered = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Model model = random_model(draws);
    const Question question = random_question(draws, model.mdp);
    Solution solved;
    try {
      solved = solve(model.mdp, question);
    } catch (const DomainError&) {
      continue;
    }
    ++answered;
    Golden golden = parse_golden(generate_golden(model, question), "random");
    if (const auto objection = verify(golden).objection) {
      BOOST_ERROR(objection->entry << ": " << objection->reason);
    }
    // Two runs to so many digits may break a tie differently, and with it the policy's occupancy.
    using enum Quantity;
    for (const Quantity quantity : {occupancy, variance, episode_length, stationary}) {
      if (!question.policy && question.digits) solved.values.erase(quantity);
    }
    require_overlap(golden, solved);

    const auto moved = std::next(golden.values.begin(),
                                 draws.between(1, static_cast<int>(golden.values.size())) - 1);
    StatedNumber& x = **std::ranges::find_if(moved->second.numbers,
                                             [](const auto& cell) { return cell.has_value(); });
    // Shifted by its width and a little, with the double that belongs to the new place.
    const Integer fine = power_of_ten(60);
    x = {x.upper * fine + 1, (2 * x.upper - x.lower) * fine + 1, x.denominator * fine};
    for (std::size_t i = 0; i < moved->second.numbers.size(); ++i) {
      const auto& cell = moved->second.numbers[i];
      if (cell) moved->second.floats[i] = to_double(cell->enclosure().midpoint());
    }
    BOOST_TEST(!verify(golden).passed());
  }
  BOOST_TEST(answered > 450);
}

}  // namespace
}  // namespace rloracle::testing
