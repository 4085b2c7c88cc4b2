#include "rloracle/approximation/linear_values.hpp"

#include <cmath>

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/dense/scaled_ball.hpp"
#include "rloracle/sampling/linear_learner.hpp"

namespace rloracle {
namespace {

std::vector<double> learnt_weights(const Model& model, Experiment run, std::vector<double> first) {
  LinearExperiment experiment{std::move(run), {}, first};
  for (const auto& row : model.features) {
    for (const Rational& entry : row) experiment.features.push_back(to_double(entry));
  }
  RandomStream random(0, 0);
  linear_weight_sampler(experiment)(random, first);
  return first;
}

BOOST_AUTO_TEST_CASE(boyans_weights_are_the_fixed_point_and_are_learnt) {
  const Model model = load_case("boyan");
  const Policy policy = Policy::uniform(model.mdp);
  const LinearValues truth = linear_values(model.mdp, {model.features, policy, 1, model.start});
  const std::vector<Enclosure> printed = {-24, -16, -8, 0};
  BOOST_CHECK(truth.fixed_point.value().weights == printed);
  BOOST_CHECK(truth.small_steps == Fate::converges);

  Experiment run{&model.mdp, policy, 1, model.start};
  run.step_size = fraction(1, 200);
  run.steps = 100'000;
  const std::vector<double> learnt = learnt_weights(model, run, {0, 0, 0, 0});
  for (std::size_t j = 0; j < learnt.size(); ++j) {
    BOOST_TEST(std::abs(learnt[j] - to_double(printed[j].lower)) < 0.5);
  }
}

BOOST_AUTO_TEST_CASE(bairds_weights_diverge_in_expectation_and_in_a_run) {
  const Model model = load_case("baird");
  Experiment run{&model.mdp, model.policies.at("target"), *model.discount, model.start};
  run.behaviour = model.policies.at("behaviour");
  const LinearValues truth = linear_values(
      model.mdp, {model.features, run.policy, run.discount, model.start, run.behaviour});
  BOOST_CHECK(truth.small_steps == Fate::diverges);

  run.lambda = 0;
  run.step_size = fraction(1, 100);
  run.steps = 5000;
  BOOST_TEST(learnt_weights(model, run, {1, 1, 1, 1, 1, 1, 10, 1}).back() > 1000);
}

BOOST_AUTO_TEST_CASE(balls_contain_the_results_for_their_ends) {
  using dense::ScaledBall;
  RandomStream random(1, 0);
  const auto draw = [&] {
    const Rational lower = fraction(static_cast<int>(random.below(401)) - 200, 1 + random.below(9));
    return ScaledBall({lower, lower + fraction(random.below(3), 7)}, random.below(7));
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const ScaledBall x = draw();
    const ScaledBall y = draw();
    ScaledBall difference = x;
    difference -= y;
    BOOST_CHECK(difference.enclosure().contains(x.enclosure() - y.enclosure()));
    BOOST_CHECK((x * y).enclosure().contains(x.enclosure() * y.enclosure()));
    if (y.enclosure().contains(0)) {
      BOOST_CHECK_THROW(std::ignore = x / y, dense::Undecided);
    } else {
      BOOST_CHECK((x / y).enclosure().contains(x.enclosure() / y.enclosure()));
    }
    const Enclosure given(fraction(trial - 1000, 7), fraction(trial - 999, 7));
    BOOST_CHECK(ScaledBall(given, trial % 7).enclosure().contains(given));
  }
}

}  // namespace
}  // namespace rloracle
