// Every declared fault, built into every estimator that it concerns.

#include <boost/test/unit_test.hpp>

#include "rloracle/judge/row_check.hpp"
#include "support/experiments.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

namespace {

/// Dense, distinct rewards, and a state that lacks an action.
Model masked_model() {
  MdpBuilder builder;
  const Rational half = fraction(1, 2);
  builder.add("0", "0", "0", half, 1).add("0", "0", "1", half, 3);
  builder.add("0", "1", "1", half, -1).add("0", "1", "2", half, -2);
  builder.add("1", "0", "2", half, 2).add("1", "0", "0", half, -3);
  builder.add("2", "0", "0", fraction(3, 4), 0).add("2", "0", "1", fraction(1, 4), 4, true);
  builder.add("2", "1", "1", 1, -4);
  return {.mdp = std::move(builder).build(),
          .discount = fraction(4, 5),
          .start = StateDistribution{1, 0, 0}};
}

}  // namespace

BOOST_AUTO_TEST_CASE(the_mean_test_passes_each_estimator_and_names_each_of_its_faults) {
  const Model model = masked_model();
  for (const Estimator& estimator : table_estimators()) {
    Experiment right = testing::uniform_experiment(model);
    right.steps = 100;
    if (estimator.table == TableUse::initial_values) right.table = {5, 9, 7};
    if (estimator.table == TableUse::frozen_action_values) right.table = {1, 5, 3, 8, 6, 2};
    const std::size_t rows = estimator.table == TableUse::initial_values ? 30'000 : 400'000;
    BOOST_TEST_CONTEXT(estimator.name) {
      BOOST_CHECK(check_sampled(estimator, right, right, rows, 1).verdict == Verdict::pass);
      for (const Fault* fault : faults_of(estimator.parts)) {
        const RowReport report =
            check_sampled(estimator, right, with_fault(right, *fault).front(), rows, 1);
        BOOST_TEST((report.verdict == Verdict::fail), fault->name << " fails");
        BOOST_TEST((report.cause == fault), fault->name << " is named");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(right_code_never_fails_on_random_models) {
  testing::Draws draws(3);
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Mdp mdp = testing::random_mdp(draws);
    Experiment right{&mdp, testing::random_policy(draws, mdp), fraction(draws.between(0, 9), 10),
                     draws.distribution(6)};
    right.steps = 60;
    for (const Estimator& estimator : table_estimators()) {
      BOOST_CHECK(check_sampled(estimator, right, right, 3000, seed, {.tolerance = 1}).verdict !=
                  Verdict::fail);
    }
  }
}
