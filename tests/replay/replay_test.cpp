// Replay against the reference learners: right in every coding, and with every fault.

#include "rloracle/judge/replay/replay.hpp"

#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include "replay/repeats.hpp"
#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "support/experiments.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

namespace {

Coding coding_for(std::uint64_t seed) {
  return {(seed & 1) == 0, (seed & 2) != 0, (seed & 4) != 0};
}

struct Tally {
  std::uint64_t runs = 0;
  std::uint64_t passed = 0;
  std::uint64_t failed = 0;
  std::uint64_t named = 0;
  double bound_used = 0;

  void add(const ReplayReport& report) {
    ++runs;
    passed += report.verdict == Verdict::pass ? 1 : 0;
    failed += report.verdict == Verdict::fail ? 1 : 0;
    named += report.cause != nullptr ? 1 : 0;
    bound_used = std::max(bound_used, std::abs(report.observed - report.expected) / report.bound);
  }
  void show(std::string_view learner, std::string_view trial) const {
    BOOST_TEST_MESSAGE(
        fmt::format("{}, {}: {} runs, {} pass, {} fail, {} named, {:.2g} of the bound", learner,
                    trial, runs, passed, failed, named, bound_used));
  }
};

Tally judge_runs(const Learner& learner, const Experiment& declared, Experiment run,
                 std::uint64_t seeds, const RewardDistortion& distortion = {}) {
  Tally tally;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    run.coding = coding_for(seed);
    tally.add(replay_sampled(learner, declared, run, seed, distortion));
  }
  return tally;
}

}  // namespace

BOOST_AUTO_TEST_CASE(right_code_passes_on_the_probe) {
  for (const Learner& learner : learners) {
    const Model probe = load_case(learner.probe);
    const Experiment right = learner_experiment(probe, learner);
    const Tally tally = judge_runs(learner, right, right, testing::seed_count(16));
    tally.show(learner.name, "right");
    BOOST_TEST(tally.failed == 0, learner.name);
    BOOST_TEST(tally.passed >= tally.runs - tally.runs / 100, learner.name);
  }
}

BOOST_AUTO_TEST_CASE(each_form_of_each_fault_is_named_within_200_transitions) {
  for (const Learner& learner : learners) {
    const Model probe = load_case(learner.probe);
    const Experiment right = learner_experiment(probe, learner);
    BOOST_TEST(right.steps == 200);
    for (const Fault* fault : faults_of(learner.parts())) {
      if (fault->name == "smooth-l1") continue;  // of the Huber loss, which tests/dqn has
      Tally tally;
      const std::vector<Experiment> forms = with_fault(right, *fault);
      for (std::uint64_t seed = 0; seed < testing::seed_count(2); ++seed) {
        Experiment run = forms[seed % forms.size()];
        run.coding = coding_for(seed / forms.size());
        const ReplayReport report = replay_sampled(learner, right, run, seed);
        BOOST_TEST((report.cause == fault || report.cause == nullptr));
        tally.add(report);
      }
      tally.show(learner.name, fault->name);
      BOOST_TEST(tally.passed == 0, learner.name << ", " << fault->name);
      BOOST_TEST(tally.named >= tally.runs - tally.runs / 100, learner.name << ", " << fault->name);
      if (!fault->convention) continue;
      BOOST_TEST(judge_runs(learner, forms[0], forms[0], 2).passed == 2,
                 learner.name << ", " << fault->name);
    }
  }
}

BOOST_AUTO_TEST_CASE(unknown_faults_fail_and_stay_unnamed) {
  const std::uint64_t seeds = testing::seed_count(2);
  for (const Learner& learner : learners) {
    const Model probe = load_case(learner.probe);
    const Experiment right = learner_experiment(probe, learner);
    Experiment hasty = right;
    hasty.step_size *= fraction(11, 10);
    Experiment doubly = right;
    doubly.variation = {fault::terminal_bootstrapped, fault::bootstrap_from_reset_observation};
    for (const auto& [trial, tally] :
         {std::pair("step size", judge_runs(learner, right, hasty, seeds)),
          std::pair("two faults", judge_runs(learner, right, doubly, seeds)),
          std::pair("scaled reward",
                    judge_runs(learner, right, right, seeds, [](double r) { return 1.05 * r; })),
          std::pair("clipped reward", judge_runs(learner, right, right, seeds, [](double r) {
                      return std::clamp(r, -1.0, 1.0);
                    }))}) {
      tally.show(learner.name, trial);
      BOOST_TEST(tally.failed >= seeds - seeds / 100, learner.name << ", " << trial);
      BOOST_TEST(tally.named + tally.passed == 0, learner.name << ", " << trial);
    }
  }
}

// Constant tables make ties; large steps and ratios make traces diverge.
BOOST_AUTO_TEST_CASE(right_code_never_fails_on_random_models_and_settings) {
  for (const Learner& learner : learners) {
    testing::Draws draws(7);
    Tally tally;
    for (std::uint64_t seed = 0; seed < testing::seed_count(16); ++seed) {
      const Mdp mdp = testing::random_mdp(draws);
      Experiment right{&mdp, testing::random_policy(draws, mdp), fraction(draws.between(0, 10), 10),
                       draws.distribution(6)};
      right.steps = draws.between(1, 300);
      right.step_size = fraction(1, draws.between(1, 20));
      right.step_per_visit =
          (learner.parts() & (part::trace | part::score | part::minibatch)) == 0 && seed % 5 == 0;
      right.lookahead = draws.between(1, 9);
      right.lambda = fraction(draws.between(0, 10), 10);
      right.exploration = fraction(draws.between(0, 10), 10);
      if (learner.takes_minibatches()) {
        right.minibatches.batch_size = draws.between(1, 6);
        right.minibatches.buffer_size = draws.between(1, 40);
        right.minibatches.target_every = draws.between(1, 6);
        right.minibatches.polyak = fraction(1, draws.between(1, 3));
        if (seed % 4 < 2) right.minibatches.huber_delta = fraction(draws.between(1, 6), 3);
      }
      if (seed % 7 != 0) right.time_limit = draws.between(1, 12);
      if (seed % 3 == 0) right.table.assign(learner.size(mdp), fraction(draws.between(0, 2), 3));
      right.coding = coding_for(seed);
      tally.add(replay_sampled(learner, right, right, seed));
    }
    tally.show(learner.name, "random models");
    BOOST_TEST(tally.failed == 0, learner.name);
  }
}

BOOST_AUTO_TEST_CASE(bounds_stay_narrow_where_updates_spread_errors) {
  for (const char* name : {"td-lambda", "off-policy-td-lambda", "actor-critic"}) {
    const Model probe = load_case("probe-replay");
    const Experiment right = learner_experiment(probe, learner_named(name), {.steps = 2000});
    BOOST_TEST(judge_runs(learner_named(name), right, right, 1).passed == 1, name);
  }
}

BOOST_AUTO_TEST_CASE(settings_that_hide_a_fault_do_not_stand_in_the_way_of_a_pass) {
  for (const Learner& learner : learners) {
    const Model probe = load_case(learner.probe);
    for (const Settings& given : {Settings{.time_limit = 0}, Settings{.n = 1, .lambda = 0}}) {
      const Experiment right = learner_experiment(probe, learner, given);
      BOOST_TEST(judge_runs(learner, right, right, 1).passed == 1, learner.name);
    }
    Experiment undiscounted = learner_experiment(probe, learner);
    undiscounted.discount = 1;
    BOOST_TEST(judge_runs(learner, undiscounted, undiscounted, 1).passed == 1, learner.name);
  }
}

BOOST_AUTO_TEST_CASE(an_unusual_discount_is_found) {
  const Model loop = load_case("loop");
  const Experiment right = testing::uniform_experiment(loop);
  Experiment other = right;
  other.discount = fraction(637, 1000);
  for (const Learner& learner : learners) {
    BOOST_TEST_INFO(learner.name);
    BOOST_CHECK_CLOSE(replay_sampled(learner, right, other, 0).cause_discount, 0.637, 0.1);
  }
}
