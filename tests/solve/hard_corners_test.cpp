#include "solve/asking.hpp"

// Inputs on which other solvers have gone wrong.
namespace rloracle::testing {
namespace {

/// The forest of pymdptoolbox's documentation, with every reward r turned into scale r + shift.
Mdp forest(const Rational& scale = 1, const Rational& shift = 0) {
  MdpBuilder builder;
  for (int age = 0; age < 3; ++age) {
    const std::string state = std::to_string(age);
    const Rational waiting = (age == 2 ? 4 : 0) * scale + shift;
    builder.add(state, "wait", "0", fraction(1, 10), waiting);
    builder.add(state, "wait", std::to_string(std::min(age + 1, 2)), fraction(9, 10), waiting);
    builder.add(state, "cut", "0", 1, age * scale + shift);
  }
  return std::move(builder).build();
}

}  // namespace

BOOST_AUTO_TEST_CASE(rewards_of_any_size_and_sign_scale_and_shift_the_values) {
  for (const Rational& scale : {Rational(1), power(10, 400), power(10, -400)}) {
    for (const Rational& shift : {Rational(0), Rational(-100), -power(10, 500)}) {
      const Numbers v = exact_values(forest(scale, shift), {fraction(9, 10)}, Quantity::v);
      BOOST_TEST(v[0] == fraction(26'244, 1000) * scale + 10 * shift);
    }
  }
}

BOOST_AUTO_TEST_CASE(rewards_that_are_all_equal_make_every_action_optimal) {
  for (const int reward : {0, 3}) {
    const Solution solution = solve_both_ways(forest(0, reward), {fraction(99, 100)});
    BOOST_TEST(solution.values.at(Quantity::v).midpoints() == Numbers(3, 100 * reward));
    BOOST_TEST(solution.control->optimal == std::vector<bool>(6, true));
  }
  BOOST_TEST(exact_values(forest(0, 0), {1}, Quantity::v) == Numbers(3));
}

BOOST_AUTO_TEST_CASE(a_model_with_no_end_points_to_average_reward) {
  BOOST_TEST(refusal(forest(), {1}).find("--average") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_gap_of_forty_digits_is_not_a_tie) {
  for (const Rational& discount : {fraction(19, 20), Rational(1)}) {
    MdpBuilder builder;
    for (const int extra : {0, 1, -1}) {
      const Rational reward = 1 + extra * power(10, -40);
      builder.add("s", std::to_string(extra + 1), "s", fraction(1, 2), reward);
      builder.add("s", std::to_string(extra + 1), "end", fraction(1, 2), reward);
    }
    const Mdp mdp = std::move(builder).build();
    const std::vector<bool> only_last = {false, false, true};
    BOOST_TEST(solve_both_ways(mdp, {discount}).control->optimal == only_last);
    BOOST_TEST(solve(mdp, {.discount = discount, .digits = 45}).control->optimal == only_last);
  }
}

BOOST_AUTO_TEST_CASE(two_actions_tie_exactly_at_one_discount) {
  // Puterman's two states: the actions tie at γ = 10/11.
  MdpBuilder builder;
  builder.add("0", "0", "0", fraction(1, 2), 5).add("0", "0", "1", fraction(1, 2), 5);
  builder.add("0", "1", "1", 1, 10).add("1", "0", "1", 1, -1);
  const Mdp mdp = std::move(builder).build();
  const auto optimal = [&](int side) {
    return solve_both_ways(mdp, {fraction(10, 11) + side * power(10, -45)}).control->optimal;
  };
  BOOST_TEST(optimal(-1) == (std::vector<bool>{false, true, true}));
  BOOST_TEST(optimal(0) == (std::vector<bool>{true, true, true}));
  BOOST_TEST(optimal(1) == (std::vector<bool>{true, false, true}));
}

BOOST_AUTO_TEST_CASE(control_copes_with_episodes_of_a_quintillion_steps) {
  // Sixty heads in a row take 2^61 - 2 tosses; giving up costs a little more than that.
  MdpBuilder builder;
  for (int heads = 0; heads < 60; ++heads) {
    const std::string state = std::to_string(heads);
    builder.add(state, "give up", "60", 1, -power(2, 61));
    builder.add(state, "toss", "0", fraction(1, 2), -1);
    builder.add(state, "toss", std::to_string(heads + 1), fraction(1, 2), -1);
  }
  BOOST_TEST(exact_values(std::move(builder).build(), {1}, Quantity::v)[0] == 2 - power(2, 61));
}

BOOST_AUTO_TEST_CASE(a_terminating_step_does_not_bootstrap_from_a_state_with_rows) {
  MdpBuilder builder;
  builder.add("a", "go", "goal", 1, 1, true).add("goal", "go", "goal", 1, -1);
  BOOST_TEST(exact_values(std::move(builder).build(), {fraction(1, 2)}, Quantity::v) ==
             (Numbers{1, -2}));
}

BOOST_AUTO_TEST_CASE(a_large_answer_has_digits_by_default) {
  Draws draws(8);
  const Mdp mdp = random_mdp(draws, {.states = 3000, .percent_terminated = 0});
  const Solution solution = solve(mdp, {fraction(99, 100), Policy::uniform(mdp)});
  BOOST_TEST(solution.digits.value_or(0) == 30);
}

}  // namespace rloracle::testing
