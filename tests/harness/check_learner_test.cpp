#include "rloracle/harness/check_learner.hpp"

#include <random>

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

/// For probe-tables, whose policy is uniform over two actions.
LearnerFunction plain_td0(bool stops_at_truncation) {
  return [=](Env& env, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<double> v = env.task.initial;
    env.reset();
    for (std::size_t t = 0; t < env.task.steps; ++t) {
      const Transition step = env.step(random() % 2);
      const bool stops = stops_at_truncation ? step.ends() : step.terminated;
      const double target = step.reward + (stops ? 0 : env.task.gamma * v[step.next_state]);
      v[step.state] += env.task.step_size * (target - v[step.state]);
      if (step.ends()) env.reset();
    }
    return v;
  };
}

BOOST_AUTO_TEST_CASE(both_ways_pass_right_code_and_name_a_fault) {
  for (LearnerOptions options : {LearnerOptions{.estimator = "td0"},
                                 {.learner = "td0", .model = load_case("probe-tables")}}) {
    for (options.seed = 0; options.seed < 3; ++options.seed) {
      const LearnerReport right = check_learner(plain_td0(false), options);
      BOOST_TEST(right.passed(), right);
      const LearnerReport wrong = check_learner(plain_td0(true), options);
      BOOST_TEST_REQUIRE(wrong.cause != nullptr, wrong);
      BOOST_TEST(wrong.cause->name == "truncation-as-termination");
    }
    options.conventions = {"truncation-as-termination"};
    BOOST_TEST(check_learner(plain_td0(true), options).passed());
  }
}

BOOST_AUTO_TEST_CASE(a_wrong_size_or_an_unused_seed_is_no_verdict) {
  const auto too_long = [](Env& env, std::uint64_t seed) {
    std::vector<double> v = plain_td0(false)(env, seed);
    v.push_back(0);
    return v;
  };
  const auto unseeded = [](Env& env, std::uint64_t) { return plain_td0(false)(env, 7); };
  BOOST_CHECK_THROW(std::ignore = check_learner(too_long, {.estimator = "td0"}), InputError);
  BOOST_CHECK_THROW(std::ignore = check_learner(unseeded, {.estimator = "td0"}), InputError);
}

BOOST_AUTO_TEST_CASE(an_environment_truncates_masks_and_records) {
  Env env(load_case("probe-replay"), {.time_limit = 2, .records = true});
  BOOST_TEST(env.action_mask(1) == (std::vector{true, false, true}));
  env.reset();
  BOOST_TEST(!env.step(0).ends());
  BOOST_TEST(env.step(2).truncated);
  BOOST_CHECK_THROW(env.step(2), InputError);
  BOOST_TEST_REQUIRE(env.log().size() == 2U);
  BOOST_TEST(env.log()[1].state == env.log()[0].next_state);
}

}  // namespace
}  // namespace rloracle
