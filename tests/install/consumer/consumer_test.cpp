#define BOOST_TEST_MODULE consumer
#include <algorithm>
#include <random>

#include <boost/test/unit_test.hpp>
#include <rloracle/rloracle.hpp>

#if defined(EIGEN_WORLD_VERSION) || defined(NLOHMANN_JSON_VERSION_MAJOR)
#error "rloracle's headers must not include Eigen or nlohmann-json"
#endif

BOOST_AUTO_TEST_CASE(the_best_value_of_the_start) {
  const rloracle::Model model = rloracle::load_case("six-cell");
  const rloracle::Solution solution = rloracle::solve(model.mdp, {.discount = *model.discount});
  // -1 + 0.9 * 5
  BOOST_TEST(solution.values.at(rloracle::Quantity::v)[0].lower == rloracle::fraction(7, 2));
}

namespace {

std::vector<double> q_learning(rloracle::Env& env, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<double> q = env.task.initial;
  const auto entry = [&](auto s, auto a) -> double& { return q[s * env.action_count() + a]; };
  env.reset();
  for (std::size_t t = 0; t < env.task.steps; ++t) {
    const auto actions = env.actions(env.state());
    const auto step = env.step(actions[random() % actions.size()]);
    double best = -1e300;
    for (const auto a : env.actions(step.next_state))
      best = std::max(best, entry(step.next_state, a));
    const double target = step.reward + (step.terminated ? 0 : env.task.gamma * best);
    entry(step.state, step.action) +=
        env.task.step_size * (target - entry(step.state, step.action));
    if (step.ends()) env.reset();
  }
  return q;
}

}  // namespace

BOOST_AUTO_TEST_CASE(my_q_learning_is_right) {
  const auto report = rloracle::check_learner(q_learning, {.learner = "q-learning"});
  BOOST_TEST(report.passed(), report);
}

BOOST_AUTO_TEST_CASE(it_is_not_expected_sarsa) {
  BOOST_TEST(!rloracle::check_learner(q_learning, {.learner = "expected-sarsa"}).passed());
}
