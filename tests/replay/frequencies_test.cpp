// The transition check and the accuracy check.

#include <cmath>
#include <map>
#include <random>

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include "replay/repeats.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/judge/black_box/accuracy_check.hpp"
#include "rloracle/judge/black_box/transition_check.hpp"
#include "rloracle/judge/replay/replay.hpp"

using namespace rloracle;

namespace {

/// From "a", an episode goes on with this chance; "b" has a rare outcome.
Mdp leaky_model(const Rational& stay) {
  MdpBuilder builder;
  builder.add("a", "x", "a", stay, 1).add("a", "x", "b", 1 - stay, 0, true);
  builder.add("b", "x", "a", fraction(999, 1000), 2).add("b", "x", "b", fraction(1, 1000), 9);
  return std::move(builder).build();
}

/// The first verdict, looking after every 100 steps. The model says 1/2 to both chances.
Verdict first_verdict(const Rational& stay, const Rational& first, double tolerance,
                      std::uint64_t seed) {
  const Mdp model = leaky_model(fraction(1, 2));
  const Mdp real = leaky_model(stay);
  Experiment run{&real, Policy::uniform(real), 1, StateDistribution{first, 1 - first}};
  run.steps = 6000;
  TransitionCheck check(model, run.policy, StateDistribution(2, fraction(1, 2)), std::nullopt,
                        {tolerance, {0.01, 0.01}});
  std::size_t rows = 0;
  for (const Experience& step : run_learner(run, learner_named("td0"), seed).log) {
    check.add(logged_step(step));
    if (++rows % 100 != 0) continue;
    if (const Verdict verdict = check.report().verdict; verdict != Verdict::inconclusive)
      return verdict;
  }
  return Verdict::inconclusive;
}

/// One state that pays 1 and ends with chance 1/4, and a start that pays 2 and leads to it.
Mdp two_step_model() {
  MdpBuilder builder;
  builder.add("0", "x", "1", 1, 2);
  builder.add("1", "x", "1", fraction(3, 4), 1).add("1", "x", "2", fraction(1, 4), 1);
  return std::move(builder).build();
}

/// At γ = 1/2, state 1 of that model has v = 8/5. A run is near within 1/10 of it.
Verdict accuracy_of(const std::vector<double>& finals, double share) {
  static const Mdp mdp = two_step_model();
  const Experiment experiment{&mdp, Policy::uniform(mdp), fraction(1, 2)};
  return check_accuracy(experiment, false, {SampleColumn{1}}, finals, {0.1, share}).verdict;
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_evidence_and_the_binomial_tail_match_their_definitions) {
  // The mixture gives hit, hit, miss the chance 1/2 * 3/4 * 1/6.
  BOOST_CHECK_CLOSE(std::exp(log_evidence_against(0.25, {2, 3})), (1.0 / 16) / (3.0 / 64), 1e-10);
  BOOST_CHECK_CLOSE(binomial_tail(0.5, {8, 10}), (45.0 + 10 + 1) / 1024, 1e-10);
  BOOST_CHECK_CLOSE(binomial_tail(0.9, {2, 3}), 3 * 0.81 * 0.1 + 0.729, 1e-10);
}

BOOST_AUTO_TEST_CASE(the_transition_check_keeps_its_error_rates_however_often_it_looks) {
  const std::uint64_t seeds = testing::seed_count(20);
  const auto count = [&](const char* trial, Verdict verdict, const Rational& stay,
                         const Rational& first, double tolerance) {
    std::uint64_t found = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      found += first_verdict(stay, first, tolerance, seed) == verdict ? 1 : 0;
    }
    BOOST_TEST_MESSAGE(fmt::format("{}: {} of {} {}", trial, found, seeds, verdict_name(verdict)));
    return found;
  };
  const Rational half = fraction(1, 2);
  const Rational edge = fraction(3, 5);
  BOOST_TEST(count("right, never passing", Verdict::fail, half, half, 0.001) <= seeds / 100);
  BOOST_TEST(count("right", Verdict::pass, half, half, 0.1) >= seeds - seeds / 100);
  BOOST_TEST(count("outcome off by the tolerance", Verdict::fail, edge, half, 0.1) >=
             seeds - seeds / 100);
  BOOST_TEST(count("start off by the tolerance", Verdict::fail, half, edge, 0.1) >=
             seeds - seeds / 100);
}

// At the claimed share itself either verdict is wrong, and each is likeliest there.
BOOST_AUTO_TEST_CASE(accuracy_spends_as_much_of_its_error_rates_as_it_may) {
  for (const auto& [runs, share] : {std::pair(7U, 0.5), {30U, 0.5}, {50U, 0.9}}) {
    std::vector<double> chances = {1};  // by the number of near runs, from Pascal's rule
    for (unsigned run = 0; run < runs; ++run) {
      chances.push_back(0);
      for (unsigned k = run + 1; k > 0; --k) chances[k] += share * (chances[k - 1] - chances[k]);
      chances[0] *= 1 - share;
    }
    std::map<Verdict, double> rates;
    std::vector<double> undecided;
    for (unsigned near = 0; near <= runs; ++near) {
      std::vector<double> finals(runs, 1.71);
      std::fill_n(finals.begin(), near, 1.51);
      const Verdict verdict = accuracy_of(finals, share);
      rates[verdict] += chances[near];
      if (verdict == Verdict::inconclusive) undecided.push_back(chances[near]);
    }
    BOOST_TEST(rates[Verdict::fail] <= 0.01);
    BOOST_TEST(rates[Verdict::pass] <= 0.01);
    BOOST_TEST(rates[Verdict::fail] + undecided.front() > 0.01);
    BOOST_TEST(rates[Verdict::pass] + undecided.back() > 0.01);
  }
}

BOOST_AUTO_TEST_CASE(accuracy_keeps_its_error_rates_on_random_runs) {
  const std::uint64_t seeds = testing::seed_count(300);
  const auto verdicts = [&](double near_share) {
    std::map<Verdict, std::size_t> counts;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      std::mt19937_64 engine(seed);
      std::vector<double> finals(40);
      for (double& value : finals) {
        value = 1.6 + (static_cast<double>(engine()) * 0x1p-63 - 1) * 0.1 / near_share;
      }
      ++counts[accuracy_of(finals, 0.5)];
    }
    BOOST_TEST_MESSAGE(fmt::format("accuracy, a share of {} near: {} pass and {} fail of {}",
                                   near_share, counts[Verdict::pass], counts[Verdict::fail],
                                   seeds));
    return counts;
  };
  // A rate of 0.01, and three standard errors of the count.
  const double expected = static_cast<double>(seeds) / 100;
  const auto most = static_cast<std::size_t>(expected + 3 * std::sqrt(expected));
  std::map<Verdict, std::size_t> at_edge = verdicts(0.5);
  BOOST_TEST(at_edge[Verdict::pass] <= most);
  BOOST_TEST(at_edge[Verdict::fail] <= most);
  BOOST_TEST(verdicts(0.9)[Verdict::pass] >= seeds - most);
  BOOST_TEST(verdicts(0.1)[Verdict::fail] >= seeds - most);
}

// With a limit of 1, state 1 is read and never updated: v(0) = 2 + 6/2.
BOOST_AUTO_TEST_CASE(a_state_past_the_time_limit_keeps_its_initial_value) {
  const Mdp mdp = two_step_model();
  Experiment experiment{&mdp, Policy::uniform(mdp), fraction(1, 2), StateDistribution{1, 0, 0}};
  experiment.table = {0, 6, 0};
  experiment.time_limit = 1;
  BOOST_CHECK_CLOSE(to_double(fixed_range(experiment, {}).least[0].lower), 5.0, 1e-8);
  BOOST_CHECK_CLOSE(to_double(fixed_range(experiment, {true, Shape::by_pair}).least[0].lower), 5.0,
                    1e-8);
}

// With a limit of 2, state 1 is always cut, and γ = 1/2. In each case v(0) = 2 + v(1) / 2.
BOOST_AUTO_TEST_CASE(faulty_fixed_points_match_their_equations) {
  const Mdp mdp = two_step_model();
  const auto value_under = [&](const Variation& variation) {
    Experiment experiment{&mdp, Policy::uniform(mdp), fraction(1, 2), StateDistribution{1, 0, 0}};
    experiment.table = {0, 0, 8};
    experiment.time_limit = 2;
    experiment.variation = variation;
    return to_double(fixed_range(experiment, {}).least[1].lower);
  };
  BOOST_CHECK_CLOSE(value_under({}), 8.0 / 5, 1e-8);  // v = 1 + 3v/8
  BOOST_CHECK_CLOSE(value_under({fault::terminal_bootstrapped}), 16.0 / 5,
                    1e-8);  // v = 1 + 3v/8 + 1
  BOOST_CHECK_CLOSE(value_under({fault::truncation_as_termination}), 1.0, 1e-8);
  // v = 1 + (3/8) (2 + v/2)
  BOOST_CHECK_CLOSE(value_under({fault::bootstrap_from_reset_observation}), 28.0 / 13, 1e-8);
}

BOOST_AUTO_TEST_CASE(real_runs_gather_at_the_fixed_point_of_their_fault) {
  MdpBuilder builder;
  for (const auto& [action, cost] : {std::pair("x", Rational(0)), std::pair("y", fraction(1, 4))}) {
    builder.add("0", action, "1", 1, 6 - cost);
    builder.add("1", action, "1", fraction(3, 4), 1 - cost);
    builder.add("1", action, "0", fraction(1, 4), 1 - cost, true);
  }
  const Mdp mdp = std::move(builder).build();
  for (const char* name : {"td0", "q-learning"}) {
    const Learner learner = learner_named(name);
    Experiment right{&mdp, Policy::uniform(mdp), fraction(1, 2), StateDistribution{1, 0}};
    right.time_limit = 3;
    right.steps = 40'000;
    right.step_size = fraction(1, 400);
    right.exploration = 1;
    std::vector<SampleColumn> columns;
    for (Index i = 0; i < learner.size(mdp); ++i) {
      columns.push_back(learner.by_action() ? SampleColumn{i / 2, i % 2, i} : SampleColumn{i});
    }
    const auto judge = [&](const Experiment& run) {
      std::vector<double> rows;
      for (std::uint64_t seed = 0; seed < 12; ++seed) {
        std::ranges::copy(run_learner(run, learner, seed).final, std::back_inserter(rows));
      }
      return check_accuracy(right, learner.by_action(), columns, rows, {.tolerance = 0.15});
    };
    BOOST_TEST((judge(right).verdict == Verdict::pass), name);
    for (const char* fault_name : {"truncation-as-termination", "terminal-bootstrapped",
                                   "bootstrap-from-reset-observation", "wrong-discount"}) {
      const Fault& fault = fault_named(fault_name, accuracy_parts);
      BOOST_TEST((judge(with_fault(right, fault).front()).cause == &fault),
                 name << ", " << fault_name);
    }
  }
}
