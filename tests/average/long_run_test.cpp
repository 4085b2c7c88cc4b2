#include <numeric>

#include <boost/test/unit_test.hpp>

#include "rloracle/generate/generate.hpp"
#include "rloracle/verify/verify.hpp"
#include "solve/asking.hpp"

namespace rloracle::testing {
namespace {

using enum Quantity;

/// The values at γ = 1 - ε are gain / ε + bias + O(ε).
Rational epsilon() { return power(10, -30); }

void require_close(const Rational& x, const Rational& y) {
  BOOST_TEST_REQUIRE(abs(x - y) < power(10, -15), x << " against " << y);
}

/// Few outcomes make periodic chains and several classes, and few rewards make ties.
Mdp tangled_mdp(Draws& draws, int most_states, int percent_terminated) {
  const int most_reward = draws.percent(50) ? 1 : 5;
  return random_mdp(draws, {.states = draws.between(1, most_states),
                            .most_outcomes = draws.between(1, 3),
                            .percent_terminated = percent_terminated,
                            .least_reward = -most_reward,
                            .most_reward = most_reward});
}

Policy narrow_or_random_policy(Draws& draws, const Mdp& mdp) {
  if (draws.percent(30)) return random_policy(draws, mdp);
  std::vector<Index> first;
  for (Index state = 0; state < mdp.state_count(); ++state) first.push_back(mdp.pairs(state)[0]);
  return Policy::deterministic(mdp, first);
}

/// The model with each reward replaced by reward(state, outcome) and, given a start, with a new
/// episode in place of each end.
template <class Reward>
Mdp remade(const Mdp& mdp, Reward reward, const StateDistribution* start = nullptr) {
  MdpBuilder builder{mdp.states(), mdp.actions()};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const auto add = [&](Index next, const Rational& share, bool ends) {
        builder.add(mdp.states()[mdp.state_of(pair)], mdp.actions()[mdp.action_of(pair)],
                    mdp.states()[next], share * mdp.probability(outcome),
                    reward(mdp.state_of(pair), outcome), ends);
      };
      const bool restarts = outcome.terminated && start != nullptr;
      if (!restarts) add(outcome.next_state, 1, outcome.terminated);
      for (Index next = 0; restarts && next < start->size(); ++next)
        add(next, (*start)[next], false);
    }
  }
  return std::move(builder).build();
}

void require_verified(const Golden& golden) {
  if (const auto objection = verify(golden).objection) {
    BOOST_FAIL(objection->entry << ": " << objection->reason);
  }
}

/// Files with fractions and with digits pass, and fail once any one quantity is shifted.
void require_proven(const Mdp& mdp, Question question, Draws& draws) {
  for (const bool exact : {true, false}) {
    if (!exact) question.digits = draws.between(1, 40);
    const Golden golden = parse_golden(generate_golden({mdp}, question), "random");
    require_verified(golden);
    for (const Quantity quantity : question.quantities) {
      Golden moved = golden;
      StatedValues& values = moved.values.at(quantity);
      for (std::size_t i = 0; i < values.numbers.size(); ++i) {
        if (!values.numbers[i]) continue;
        StatedNumber& x = *values.numbers[i];
        const Integer fine = power_of_ten(60);
        x = {x.upper * fine + 1, (2 * x.upper - x.lower) * fine + 1, x.denominator * fine};
        values.floats[i] = to_double(x.enclosure().midpoint());
      }
      BOOST_TEST_REQUIRE(!verify(moved).passed(), info(quantity).name);
    }
  }
}

Question average_question(Draws& draws, const Mdp& mdp) {
  return {.start = draws.distribution(mdp.state_count()),
          .quantities = {gain, bias, v, q, advantage, objective},
          .average = true};
}

void require_expansion_of(const Numbers& discounted, const Solution& solution) {
  const Numbers gains = solution.values.at(gain).midpoints();
  const Numbers biases = solution.values.at(bias).midpoints();
  for (std::size_t state = 0; state < gains.size(); ++state) {
    require_close(discounted[state], gains[state] / epsilon() + biases[state]);
  }
}

BOOST_AUTO_TEST_CASE(gain_and_bias_are_the_first_terms_of_the_discounted_values) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Mdp mdp = tangled_mdp(draws, 9, seed % 2 == 0 ? 0 : 10);
    Question question = average_question(draws, mdp);
    question.policy = narrow_or_random_policy(draws, mdp);
    require_expansion_of(*plain_values(mdp, *question.policy, 1 - epsilon()),
                         solve_both_ways(mdp, question));
    require_proven(mdp, question, draws);
  }
}

BOOST_AUTO_TEST_CASE(control_has_the_greatest_gain_and_bias_of_all_policies) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Mdp mdp = tangled_mdp(draws, 5, seed % 2 == 0 ? 0 : 10);
    Numbers best(mdp.state_count(), -power(10, 40));
    for_each_policy(mdp, [&](const Policy& policy) {
      const Numbers values = *plain_values(mdp, policy, 1 - epsilon());
      for (Index s = 0; s < mdp.state_count(); ++s) best[s] = std::max(best[s], values[s]);
    });
    const Question question = average_question(draws, mdp);
    const Solution solution = solve_both_ways(mdp, question);
    require_expansion_of(best, solution);
    const Policy chosen = Policy::deterministic(mdp, solution.control->chosen);
    require_expansion_of(*plain_values(mdp, chosen, 1 - epsilon()), solution);
    const Numbers backups = plain_backup(mdp, 1 - epsilon(), best);
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      const bool ties = best[mdp.state_of(pair)] - backups[pair] < power(10, -15);
      BOOST_TEST_REQUIRE(solution.control->optimal[pair] == ties);
    }
    require_proven(mdp, question, draws);
  }
}

BOOST_AUTO_TEST_CASE(a_policy_passes_as_optimal_only_with_the_greatest_gain_and_bias) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Mdp mdp = tangled_mdp(draws, 3, seed % 2 == 0 ? 0 : 10);
    Question question{.quantities = {gain, bias}, .exact = true, .average = true};
    const Solution best = solve(mdp, question);
    for_each_policy(mdp, [&](const Policy& policy) {
      question.policy = policy;
      question.quantities = {gain, bias, advantage};
      const Solution own = solve(mdp, question);
      const auto falls_short = [&](Quantity quantity) {
        return own.values.at(quantity).midpoints() != best.values.at(quantity).midpoints();
      };
      if (!falls_short(gain) && !falls_short(bias)) return;
      Golden golden = parse_golden(generate_golden({mdp}, question), "random");
      golden.question.policy.reset();
      golden.control = {std::vector<std::vector<std::string>>(mdp.state_count()), {}, 0};
      for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
        if (policy.takes(pair))
          golden.control->policy.emplace_back(mdp.actions()[mdp.action_of(pair)]);
      }
      BOOST_TEST_REQUIRE(verify(golden).objection.value().entry.starts_with("policy at"));
    });
  }
}

BOOST_AUTO_TEST_CASE(stationary_is_the_share_of_discounted_time_with_restarts) {
  int answered = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Mdp mdp = tangled_mdp(draws, 7, seed % 2 == 0 ? 0 : 40);
    const Question question{.discount = 1,
                            .policy = narrow_or_random_policy(draws, mdp),
                            .start = draws.distribution(mdp.state_count()),
                            .quantities = {stationary}};
    if (refusal(mdp, question).starts_with("stationary is ambiguous")) continue;
    ++answered;
    const Numbers shares = exact_values(mdp, question, stationary);
    for (Index target = 0; target < mdp.state_count(); ++target) {
      const auto is_there = [&](Index state, const Outcome&) { return state == target ? 1 : 0; };
      const Numbers time =
          *plain_values(remade(mdp, is_there, &*question.start), *question.policy, 1 - epsilon());
      require_close(shares[target],
                    epsilon() * std::inner_product(time.begin(), time.end(),
                                                   question.start->begin(), Rational()));
    }
    require_proven(mdp, question, draws);
  }
  BOOST_TEST(answered > 150);
}

/// The sums over all paths of at most `left` more steps.
struct PathSums {
  Rational mean;
  Rational square;
  Rational length;

  void follow(const Mdp& mdp, const Question& question, Index state, std::size_t left,
              const Rational& chance, const Rational& weight, const Rational& so_far) {
    if (left == 0) {
      mean += chance * so_far;
      square += chance * so_far * so_far;
      return;
    }
    length += chance;
    for (const Index pair : mdp.pairs(state)) {
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        follow(mdp, question, outcome.next_state, outcome.terminated ? 0 : left - 1,
               chance * (*question.policy)[pair] * mdp.probability(outcome),
               weight * question.discount, so_far + weight * mdp.reward(outcome));
      }
    }
  }
};

BOOST_AUTO_TEST_CASE(variance_and_length_within_a_horizon_are_sums_over_paths) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Mdp mdp = tangled_mdp(draws, 4, 20);
    const Question question{.discount = fraction(draws.between(0, 3), 3),
                            .policy = random_policy(draws, mdp),
                            .horizon = draws.between(1, 4),
                            .quantities = {variance, episode_length}};
    const Solution solution = solve_both_ways(mdp, question);
    for (Index state = 0; state < mdp.state_count(); ++state) {
      PathSums sums;
      sums.follow(mdp, question, state, *question.horizon, 1, 1, 0);
      BOOST_TEST(solution.values.at(variance)[state].lower == sums.square - sums.mean * sums.mean);
      BOOST_TEST(solution.values.at(episode_length)[state].lower == sums.length);
    }
    require_proven(mdp, question, draws);
  }
}

BOOST_AUTO_TEST_CASE(variance_and_length_equal_plain_elimination) {
  int answered = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    Draws draws(seed);
    const Mdp mdp = tangled_mdp(draws, 7, 30);
    const Rational gamma = fraction(draws.between(0, 3), 3);
    const Policy policy = random_policy(draws, mdp);
    const Question question{
        .discount = gamma, .policy = policy, .quantities = {episode_length, variance}};
    const auto lengths =
        plain_values(remade(mdp, [](Index, const Outcome&) { return 1; }), policy, 1);
    if (!lengths) {
      BOOST_TEST(refusal(mdp, question) != "no refusal");
      continue;
    }
    ++answered;
    const Numbers means = *plain_values(mdp, policy, gamma);
    const auto squared_td_error = [&](Index state, const Outcome& outcome) {
      const Rational later = outcome.terminated ? Rational(0) : means[outcome.next_state];
      return power(mdp.reward(outcome) + gamma * later - means[state], 2);
    };
    BOOST_TEST(exact_values(mdp, question, episode_length) == *lengths);
    BOOST_TEST(exact_values(mdp, question, variance) ==
               *plain_values(remade(mdp, squared_td_error), policy, gamma * gamma));
    require_proven(mdp, question, draws);
  }
  BOOST_TEST(answered > 60);
}

BOOST_AUTO_TEST_CASE(a_quantity_without_a_proof_fails) {
  Draws draws(1);
  const Mdp mdp = random_mdp(draws);
  const Question question{.discount = fraction(1, 2), .policy = Policy::uniform(mdp)};
  Golden golden = parse_golden(generate_golden({mdp}, question), "random");
  golden.values[gain] = golden.values.at(v);
  BOOST_TEST(verify(golden).objection.value().entry.starts_with("gain"));
}

}  // namespace
}  // namespace rloracle::testing
