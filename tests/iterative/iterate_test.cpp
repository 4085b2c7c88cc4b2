#include "rloracle/iterative/iterate.hpp"

#include "rloracle/linear/graph.hpp"
#include "solve/asking.hpp"

namespace rloracle::testing {
namespace {

Numbers plain_sweeps(const Mdp& mdp, const Question& question, const IterationSettings& settings) {
  Numbers v = *settings.initial;
  for (std::size_t k = 0; k < *settings.steps; ++k) {
    const Numbers before = v;
    for (Index state = 0; state < mdp.state_count(); ++state) {
      const Numbers q = plain_backup(mdp, question.discount, settings.in_place ? v : before);
      v[state] = question.policy ? Rational(0) : q[mdp.pairs(state)[0]];
      for (const Index pair : mdp.pairs(state)) {
        v[state] = question.policy ? v[state] + (*question.policy)[pair] * q[pair]
                                   : std::max(v[state], q[pair]);
      }
    }
  }
  return v;
}

void expect_encloses(const IterationResult& result, const Numbers& truth, long digits) {
  const EnclosureVector& v = result.solution.values.at(Quantity::v);
  BOOST_TEST(v.radius() * 4 <= power(10, -digits));
  for (Index state = 0; state < v.size(); ++state) BOOST_TEST(v[state].contains(truth[state]));
}

/// Haddad and Monmege's chain: the value of the middle is 1/2, but news of it travels slowly.
Mdp slow_chain(int half) {
  MdpBuilder builder;
  for (int state = 1; state < 2 * half; ++state) {
    const int outward = state + (state <= half ? -1 : 1);
    for (const int next : {outward, state == half ? half + 1 : half}) {
      builder.add(std::to_string(state), "a", std::to_string(next), fraction(1, 2),
                  next == 0 ? 1 : 0);
    }
  }
  return std::move(builder).build();
}

}  // namespace

BOOST_AUTO_TEST_CASE(iterates_equal_sweeps_in_plain_fractions) {
  Draws draws(1);
  for (int trial = 0; trial < 48; ++trial) {
    const Mdp mdp = random_mdp(draws);
    Question question{trial % 3 == 0 ? 1 : fraction(9, 10)};
    if (trial % 2 == 0) question.policy = random_policy(draws, mdp);
    const IterationSettings settings{.steps = draws.between(0, 8),
                                     .in_place = trial % 4 < 2,
                                     .initial = draws.distribution(mdp.state_count())};
    const Numbers expected = plain_sweeps(mdp, question, settings);
    BOOST_TEST(
        iterate_values(mdp, question, settings).solution.values.at(Quantity::v).midpoints() ==
        expected);
    question.digits = 5;
    expect_encloses(iterate_values(mdp, question, settings), expected, 5);
  }
}

BOOST_AUTO_TEST_CASE(every_method_converges_to_the_true_values) {
  Draws draws(2);
  for (int trial = 0; trial < 24; ++trial) {
    const Mdp mdp = random_mdp(draws, {.percent_terminated = 60});
    Question question{trial % 3 == 0 ? 1 : fraction(9, 10)};
    if (refusal(mdp, question) != "no refusal") continue;
    const Numbers best = exact_values(mdp, question, Quantity::v);
    question.digits = 12;
    const IterationSettings settings{.in_place = trial % 2 == 0};
    expect_encloses(iterate_values(mdp, question, settings), best, 12);
    question.policy = Policy::uniform(mdp);
    expect_encloses(iterate_values(mdp, question, settings),
                    *plain_values(mdp, *question.policy, question.discount), 12);
    expect_encloses(iterate_policies(mdp, question, {}), best, 12);
    question.digits.reset();
    const IterationResult exact = iterate_policies(mdp, question, {});
    BOOST_CHECK(exact.status == IterationStatus::converged);
    BOOST_TEST(exact.solution.values.at(Quantity::v).midpoints() == best);
  }
}

BOOST_AUTO_TEST_CASE(small_changes_do_not_pass_for_convergence) {
  const Mdp chain = slow_chain(20);
  const IterationResult slow = iterate_values(chain, {.discount = 1, .digits = 3}, {.limit = 500});
  BOOST_CHECK(slow.status == IterationStatus::limit_reached);
  BOOST_TEST(*slow.error_bound > 0.49);

  MdpBuilder builder;
  builder.add("s", "a", "s", 1, fraction(1, 1000));
  const Question question{.discount = fraction(999, 1000), .digits = 2};
  expect_encloses(iterate_values(std::move(builder).build(), question, {}), {1}, 2);
}

BOOST_AUTO_TEST_CASE(a_gain_too_small_for_short_enclosures_still_counts) {
  // Staying is worth 2 at this discount.
  const auto count_from_staying = [](const Rational& exit) {
    MdpBuilder builder;
    builder.add("s", "stay", "s", 1, 1).add("s", "exit", "end", 1, exit);
    const Mdp mdp = std::move(builder).build();
    return policy_count(mdp, fraction(1, 2),
                        Policy::deterministic(mdp, std::vector<Index>{0, no_index}));
  };
  for (const Rational& gap : {Rational(1), power(10, -11), power(10, -60)}) {
    BOOST_TEST(count_from_staying(2 + gap) == 2U);
    BOOST_TEST(count_from_staying(2 - gap) == 1U);
  }
  BOOST_TEST(count_from_staying(2) == 1U);
}

BOOST_AUTO_TEST_CASE(policy_iteration_that_misses_a_free_loop_says_so) {
  MdpBuilder builder;
  builder.add("s", "exit", "end", 1, -power(10, -50)).add("s", "loop", "s", 1, 0);
  const Mdp mdp = std::move(builder).build();
  BOOST_CHECK(iterate_policies(mdp, {1, Policy::uniform(mdp)}, {}).status ==
              IterationStatus::stalled);
}

}  // namespace rloracle::testing
