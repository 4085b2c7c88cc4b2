#include "solve/asking.hpp"

namespace rloracle::testing {
namespace {

Numbers best_of_all_policies(const Mdp& mdp, const Rational& discount) {
  Numbers best;
  for_each_policy(mdp, [&](const Policy& policy) {
    const Numbers v = *plain_values(mdp, policy, discount);
    if (best.empty()) best = v;
    for (Index state = 0; state < v.size(); ++state) best[state] = std::max(best[state], v[state]);
  });
  return best;
}

/// The optimal set is that of q* = v*; the exact policy attains v*, and the other nearly does.
Numbers checked_optimum(const Mdp& mdp, const Rational& discount) {
  const Solution solution = solve_both_ways(mdp, {discount});
  Numbers v = solution.values.at(Quantity::v).midpoints();
  const Numbers q = plain_backup(mdp, discount, v);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    BOOST_TEST(q[pair] <= v[mdp.state_of(pair)]);
    BOOST_TEST(solution.control->optimal[pair] == (q[pair] == v[mdp.state_of(pair)]));
  }
  for (const Control& control :
       {*solution.control, *solve(mdp, {.discount = discount, .digits = 1}).control}) {
    const Numbers earned =
        exact_values(mdp, {discount, Policy::deterministic(mdp, control.chosen)}, Quantity::v);
    for (Index state = 0; state < v.size(); ++state) {
      BOOST_TEST(v[state] - earned[state] <= control.loss_bound);
    }
  }
  BOOST_TEST(solution.control->loss_bound == 0);
  return v;
}

}  // namespace

BOOST_AUTO_TEST_CASE(discounted_control_is_the_best_of_all_policies) {
  Draws draws(4);
  const Numbers discounts = {0, fraction(1, 2), fraction(99, 100), 1 - power(10, -25)};
  for (int trial = 0; trial < 120; ++trial) {
    const Mdp mdp = random_mdp(draws, {.states = draws.between(1, 5),
                                       .percent_terminated = trial % 3 * 10,
                                       .least_reward = -2,
                                       .most_reward = 2});
    const Rational& discount = discounts[trial % 4];
    BOOST_TEST(checked_optimum(mdp, discount) == best_of_all_policies(mdp, discount));
  }
}

BOOST_AUTO_TEST_CASE(undiscounted_control_is_the_limit_of_discounted_control) {
  Draws draws(5);
  int solved = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const Mdp mdp = random_mdp(draws, {.states = draws.between(1, 5),
                                       .most_outcomes = 1 + trial % 2,
                                       .percent_terminated = 25,
                                       .percent_zero_reward = 50,
                                       .most_reward = trial % 3});
    const Numbers limit = best_of_all_policies(mdp, 1 - power(10, -30));
    const std::string message = refusal(mdp, {1});
    if (message != "no refusal") {
      // The limit can also exist where sums swing for ever, which needs rewards of both signs.
      const bool is_infinite = std::ranges::any_of(limit, [](auto& v) { return abs(v) > 1e20; });
      BOOST_TEST((is_infinite || trial % 3 > 0), message);
      BOOST_TEST(refusal(mdp, {.discount = 1, .digits = 5}) != "no refusal");
      continue;
    }
    ++solved;
    const Numbers v = checked_optimum(mdp, 1);
    for (Index state = 0; state < v.size(); ++state) {
      BOOST_TEST(abs(v[state] - limit[state]) < 1e-20, "trial " << trial);
    }
  }
  BOOST_TEST(solved > 200);
}

BOOST_AUTO_TEST_CASE(larger_problems_satisfy_the_optimality_equations) {
  Draws draws(6);
  for (int trial = 0; trial < 9; ++trial) {
    const Mdp mdp = random_mdp(draws, {.states = 150, .percent_terminated = trial % 3 * 5});
    checked_optimum(mdp, trial < 6 ? fraction(99, 100) : 1 - power(10, -25));
  }
}

BOOST_AUTO_TEST_CASE(staying_for_ever_can_beat_ending) {
  MdpBuilder builder;
  builder.add("s", "exit", "end", 1, -1).add("s", "loop", "s", 1, 0);
  BOOST_TEST(checked_optimum(std::move(builder).build(), 1) == (Numbers{0, 0}));
}

BOOST_AUTO_TEST_CASE(a_stake_of_zero_ties_but_is_never_chosen) {
  MdpBuilder builder;
  for (int capital = 1; capital < 100; ++capital) {
    for (int stake = 0; stake <= std::min(capital, 100 - capital); ++stake) {
      for (const int next : {capital + stake, capital - stake}) {
        const Rational chance = stake == 0 ? fraction(1, 2) : fraction(next > capital ? 2 : 3, 5);
        builder.add(std::to_string(capital), std::to_string(stake), std::to_string(next), chance,
                    next == 100 ? 1 : 0);
      }
    }
  }
  const Mdp mdp = std::move(builder).build();
  const Numbers v = checked_optimum(mdp, 1);
  BOOST_TEST((Numbers{v[25], v[50], v[75]}) ==
             (Numbers{fraction(4, 25), fraction(2, 5), fraction(16, 25)}));  // bold play
  BOOST_TEST(std::ranges::count(solve(mdp, {1}).control->optimal, true) == 195 + 99);
}

BOOST_AUTO_TEST_CASE(a_cycle_whose_rewards_cancel_matters_only_if_it_competes) {
  const auto with_exit = [](int reward) {
    MdpBuilder builder;
    builder.add("a", "on", "b", 1, 1).add("b", "on", "a", 1, -1).add("a", "off", "end", 1, reward);
    return std::move(builder).build();
  };
  BOOST_TEST(checked_optimum(with_exit(5), 1) == (Numbers{5, 4, 0}));
  BOOST_TEST(refusal(with_exit(0), {1}).find("undefined in 'a', 'b'") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_policy_ends_surely_where_an_optimal_one_can) {
  MdpBuilder builder;
  builder.add("s", "stay", "s", 1, 0).add("trap", "stay", "trap", 1, 0);
  builder.add("s", "risk", "end", fraction(1, 2), 0).add("s", "risk", "trap", fraction(1, 2), 0);
  builder.add("s", "walk", "t", 1, 0).add("t", "walk", "end", 1, 0);
  builder.add("u", "stay", "u", 1, 0).add("u", "walk", "end", 1, 0);
  const Mdp mdp = std::move(builder).build();
  const auto action_in = [&](const char* state, const Question& question) {
    const Index pair = solve(mdp, question).control->chosen[mdp.states().find(state).value()];
    return mdp.action_of(pair);
  };
  const Index walk = mdp.actions().find("walk").value();
  BOOST_TEST(action_in("s", {1}) == walk);
  BOOST_TEST(action_in("u", {.discount = 1, .digits = 5}) == walk);
}

// Both actions reach the prize for sure, but one needs about 2^400 steps.
BOOST_AUTO_TEST_CASE(tied_actions_may_dawdle) {
  constexpr int length = 400;
  MdpBuilder builder;
  for (int state = 0; state < length; ++state) {
    const std::string here = std::to_string(state);
    const std::string next = std::to_string(state + 1);
    const int prize = state + 1 == length ? 1 : 0;
    builder.add(here, "on", next, 1, prize).add(here, "slip", next, fraction(1, 2), prize);
    builder.add(here, "slip", "0", fraction(1, 2), 0);
  }
  const Mdp mdp = std::move(builder).build();
  BOOST_TEST(exact_values(mdp, {1}, Quantity::v)[0] == 1);
}

BOOST_AUTO_TEST_CASE(a_tiny_endless_gain_is_refused_at_any_accuracy) {
  MdpBuilder builder;
  builder.add("s", "exit", "end", 1, 1).add("s", "loop", "s", 1, power(10, -60));
  const Mdp mdp = std::move(builder).build();
  BOOST_TEST(refusal(mdp, {1}).find("for ever") != std::string::npos);
  BOOST_TEST(refusal(mdp, {.discount = 1, .digits = 3}).find("for ever") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(control_with_a_horizon_is_plain_backward_induction) {
  Draws draws(7);
  for (int trial = 0; trial < 40; ++trial) {
    const Mdp mdp = random_mdp(draws);
    const Question question{.discount = trial % 2 == 0 ? 1 : fraction(2, 3),
                            .horizon = draws.between(1, 20)};
    Numbers v(mdp.state_count());
    for (std::size_t step = 0; step < *question.horizon; ++step) {
      const Numbers q = plain_backup(mdp, question.discount, v);
      for (Index state = 0; state < v.size(); ++state) {
        v[state] = q[mdp.pairs(state)[0]];
        for (const Index pair : mdp.pairs(state)) v[state] = std::max(v[state], q[pair]);
      }
    }
    BOOST_TEST(exact_values(mdp, question, Quantity::v) == v);
  }
}

}  // namespace rloracle::testing
