// Exact moments: against derivations, against the solvers, and each route against the other.

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/judge/estimators/episode_estimators.hpp"
#include "rloracle/judge/subject.hpp"
#include "rloracle/moments/episode_moments.hpp"
#include "rloracle/solve/solve.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

namespace {

Moments exact_moments(EpisodeRule rule, const Experiment& experiment) {
  return episode_moments(rule, experiment, Accuracy::exact());
}

/// Three states with cycles, and every setting drawn at random.
struct RandomExperiment {
  Mdp mdp;
  Experiment experiment;

  explicit RandomExperiment(testing::Draws& draws)
      : mdp(testing::random_mdp(
            draws, {.states = 3, .most_actions = 2, .most_outcomes = 2, .percent_terminated = 30})),
        experiment{&mdp, testing::random_policy(draws, mdp), fraction(draws.between(1, 4), 4),
                   draws.distribution(3)} {
    for (int state = 0; state < 3; ++state) experiment.table.emplace_back(draws.between(-4, 4));
    experiment.behaviour = testing::random_policy(draws, mdp);
    experiment.time_limit = draws.between(2, 3);
    experiment.lookahead = draws.between(1, 4);
    experiment.lambda = fraction(draws.between(0, 3), 3);
  }
};

std::vector<Enclosure> solved(const Experiment& e, Quantity quantity) {
  return solve(*e.mdp, {.discount = e.discount,
                        .policy = e.policy,
                        .start = e.start,
                        .horizon = e.time_limit,
                        .quantities = {quantity},
                        .exact = true})
      .values.at(quantity)
      .enclosures();
}

auto says(std::string_view words) {
  return [words](const Error& error) {
    return std::string_view(error.what()).find(words) != std::string_view::npos;
  };
}

}  // namespace

BOOST_AUTO_TEST_CASE(linear_systems_agree_exactly_with_enumeration) {
  testing::Draws draws(1);
  for (int trial = 0; trial < 8; ++trial) {
    const RandomExperiment random(draws);
    for (const Estimator& estimator : episode_estimators()) {
      const EpisodeRule rule = episode_rule_of(estimator);
      std::vector<Experiment> runs = {random.experiment};
      const std::vector<const Fault*> faults = faults_of(estimator.parts);
      for (const Fault* fault : faults) {
        const Experiment faulty = with_fault(random.experiment, *fault).back();
        runs.push_back(faulty);
        const Fault* another = faults[draws.between(0, static_cast<int>(faults.size()) - 1)];
        runs.push_back(with_fault(faulty, *another).front());
      }
      for (const Experiment& run : runs) {
        if (!has_linear_moments(rule, run.variation) || reads_later_episodes(run.variation))
          continue;
        const Moments linear = solved_moments(rule, run, Accuracy::exact());
        const Moments listed = enumerated_moments(rule, run);
        BOOST_TEST((linear.mean == listed.mean && linear.variance == listed.variance),
                   estimator.name << ", trial " << trial << ", run " << &run - runs.data());
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(unbiased_estimators_have_the_solvers_values_and_gradients) {
  testing::Draws draws(2);
  for (int trial = 0; trial < 6; ++trial) {
    RandomExperiment random(draws);
    Experiment& e = random.experiment;
    e.time_limit = 2;
    e.group_size = 2 + trial % 2;
    BOOST_CHECK(exact_moments(EpisodeRule::plain_return, e).mean == solved(e, Quantity::v));
    BOOST_CHECK(exact_moments(EpisodeRule::ordinary_is, e).mean == solved(e, Quantity::v));
    std::vector<Enclosure> gradient = solved(e, Quantity::gradient);
    BOOST_CHECK(exact_moments(EpisodeRule::reinforce, e).mean == gradient);
    BOOST_CHECK(exact_moments(EpisodeRule::leave_one_out, e).mean == gradient);
    for (Enclosure& x : gradient) x = x * fraction(e.group_size - 1, e.group_size);
    BOOST_CHECK(exact_moments(EpisodeRule::group_mean, e).mean == gradient);
  }
}

BOOST_AUTO_TEST_CASE(on_a_cyclic_model_an_exact_critic_is_unbiased_and_a_wrong_one_is_not) {
  const Model loop = load_case("loop");
  Experiment e = experiment_of(loop, TableUse::none);
  const std::vector<Enclosure> gradient = solved(e, Quantity::gradient);
  const std::vector<Enclosure> v = solved(e, Quantity::v);
  // Every episode visits its start.
  BOOST_CHECK(exact_moments(EpisodeRule::first_visit, e).mean[0] == v[0]);
  for (const Enclosure& value : v) e.table.push_back(value.lower);
  BOOST_CHECK(exact_moments(EpisodeRule::actor_critic, e).mean == gradient);
  for (const EpisodeRule rule : {EpisodeRule::n_step, EpisodeRule::lambda_return}) {
    BOOST_CHECK(exact_moments(rule, e).mean == std::vector<Enclosure>(3));
  }
  e.table[1] += 1;
  BOOST_CHECK(exact_moments(EpisodeRule::actor_critic, e).mean != gradient);
  e.variation = {fault::whole_episode_return};
  BOOST_CHECK(exact_moments(EpisodeRule::reinforce, e).mean == gradient);
}

BOOST_AUTO_TEST_CASE(every_visit_is_biased_after_one_episode) {
  // A reward of 1 and an even chance to stop: L steps give returns L, ..., 1, whose mean is
  // (L + 1) / 2. Cut at T, E L = 2 - 2^(1 - T).
  MdpBuilder builder;
  builder.add("s", "go", "s", fraction(1, 2), 1).add("s", "go", "s", fraction(1, 2), 1, true);
  const Mdp mdp = std::move(builder).build();
  Experiment e{&mdp, Policy::uniform(mdp), 1, StateDistribution{1}};
  BOOST_CHECK(exact_moments(EpisodeRule::first_visit, e).mean[0] == 2);
  BOOST_CHECK(exact_moments(EpisodeRule::first_visit, e).variance[0] == 2);
  BOOST_CHECK_EXCEPTION((void)exact_moments(EpisodeRule::every_visit, e), LimitError,
                        says("--time-limit"));
  e.time_limit = 30;
  BOOST_CHECK(exact_moments(EpisodeRule::every_visit, e).mean[0].lower ==
              fraction(3, 2) - power(2, -30));
}

BOOST_AUTO_TEST_CASE(weighted_importance_sampling_of_one_episode_estimates_the_behaviour) {
  testing::Draws draws(3);
  RandomExperiment random(draws);
  Experiment& e = random.experiment;
  e.group_size = 1;
  const Moments moments = exact_moments(EpisodeRule::weighted_is, e);
  BOOST_CHECK(moments.mean != solved(e, Quantity::v));
  e.policy = *e.behaviour;
  BOOST_CHECK(moments.mean == solved(e, Quantity::v));
}

BOOST_AUTO_TEST_CASE(the_variance_of_example_5_5_is_infinite_up_to_an_exact_threshold) {
  // With μ(left) = m, E X² = (0.1 / m) Σ (0.9 / m)^k, which is 0.1 / (m - 0.9) above m = 0.9.
  const Model model = load_case("infinite-variance");
  Experiment e{&model.mdp, model.policies.at("target"), 1};
  e.columns = {0};
  e.group_size = 1;
  const auto with_left = [&](const Rational& m) {
    e.behaviour = Policy(model.mdp, std::vector<Rational>{m, 1 - m});
    return exact_moments(EpisodeRule::ordinary_is, e);
  };
  for (const Rational& m : {fraction(1, 2), fraction(9, 10)}) {
    BOOST_CHECK_EXCEPTION(with_left(m), LimitError, says("variance of the estimate is infinite"));
  }
  BOOST_CHECK(with_left(fraction(901, 1000)).mean[0] == 1);
  BOOST_CHECK(with_left(fraction(901, 1000)).variance[0] == 99);
  BOOST_CHECK_EXCEPTION(with_left(0), DomainError, says("covers"));
  e.discount = fraction(1, 2);  // E X² = 0.2 Σ 0.45^k, and E X = 0.1 Σ 0.45^k
  BOOST_CHECK(with_left(fraction(1, 2)).variance[0] ==
              Rational(fraction(4, 11) - fraction(4, 121)));
  e.discount = 1;
  e.time_limit = 2;  // E X² = 0.2 (1 + 1.8), and E X = 0.19
  BOOST_CHECK(with_left(fraction(1, 2)).variance[0] == fraction(5239, 10000));
}

BOOST_AUTO_TEST_CASE(a_cycle_whose_rows_straddle_one_is_decided_by_its_product) {
  // Squared weights gain 3/2 on leaving a, and p on leaving b: E X² = 3/2 (1 - p + p E X²).
  const auto variance = [](const Rational& p) {
    MdpBuilder builder;
    builder.add("a", "on", "b", 1, 0).add("a", "off", "a", 1, 0, true);
    builder.add("b", "on", "a", p, 0).add("b", "on", "a", 1 - p, 1, true);
    const Mdp mdp = std::move(builder).build();
    Experiment e{&mdp, Policy(mdp, std::vector<Rational>{1, 0, 1}), 1};
    e.behaviour = Policy(mdp, std::vector<Rational>{fraction(2, 3), fraction(1, 3), 1});
    e.group_size = 1;
    return episode_moments(EpisodeRule::ordinary_is, e, Accuracy::digits(20)).variance[0];
  };
  BOOST_CHECK(variance(fraction(3, 5)).contains(5));
  BOOST_CHECK_EXCEPTION(variance(fraction(2, 3)), LimitError, says("infinite"));
}
