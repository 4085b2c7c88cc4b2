// Faults built into the estimators of tables, away from the probes, and the evidence's own rules.

#include <boost/test/unit_test.hpp>

#include "rloracle/evidence/evidence.hpp"
#include "rloracle/judge/rows/row_check.hpp"
#include "support/random_models.hpp"

using namespace rloracle;

BOOST_AUTO_TEST_CASE(the_quick_evidence_meets_every_target_and_a_bad_result_does_not) {
  const Evidence evidence = measure_evidence(quick_evidence, 0);
  BOOST_TEST(meets_targets(evidence), evidence_text(evidence));

  const std::vector<void (*)(Evidence&)> spoilers = {
      [](Evidence& e) { --e.subjects[0].right_passes.hits; },
      [](Evidence& e) { --e.subjects[0].variants_pass.hits; },
      [](Evidence& e) { --e.subjects[0].known[0].caught.hits; },
      [](Evidence& e) { ++e.subjects[0].known[0].misnamed.hits; },
      [](Evidence& e) { --e.subjects[0].unknown[0].caught.hits; },
      [](Evidence& e) { e.subjects.resize(1); },
      [](Evidence& e) { e.calibrations[0].false_fail = {21, 2000}; },
      [](Evidence& e) { e.calibrations[0].false_pass = {21, 2000}; }};
  for (const auto spoil : spoilers) {
    Evidence spoilt = evidence;
    spoil(spoilt);
    BOOST_TEST(!meets_targets(spoilt));
  }
}

BOOST_AUTO_TEST_CASE(td_errors_show_a_maximum_over_an_action_that_is_not_available) {
  MdpBuilder builder;
  builder.add("0", "0", "1", 1, 1).add("0", "1", "0", 1, -1).add("1", "0", "0", 1, 2);
  const Mdp mdp = std::move(builder).build();
  const Experiment right{.mdp = &mdp,
                         .policy = Policy::uniform(mdp),
                         .discount = fraction(1, 2),
                         .table = {1, 5, 3, 8}};
  const Estimator estimator = estimator_named("q-learning-error");
  const Fault& fault = fault_named("max-over-illegal-actions", estimator.parts);
  BOOST_CHECK(check_sampled(estimator, right, right, 200, 1).verdict == Verdict::pass);
  BOOST_CHECK(check_sampled(estimator, right, with_fault(right, fault).front(), 200, 1).cause ==
              &fault);
}

// A fault that is declared is the right rule, so this also sets each faulty sampler against its
// moments.
BOOST_AUTO_TEST_CASE(right_code_never_fails_on_random_models) {
  testing::Draws draws(3);
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const Mdp mdp = testing::random_mdp(draws, {.states = 4, .most_actions = 2});
    for (const Estimator& estimator : table_estimators()) {
      Experiment right{&mdp, testing::random_policy(draws, mdp), fraction(draws.between(0, 10), 10),
                       draws.distribution(4)};
      right.steps = 20;
      if (draws.percent(75)) right.time_limit = draws.between(1, 3);
      right.coding = {draws.percent(50), draws.percent(50), draws.percent(50)};
      const std::size_t width = by_action(estimator.table) ? mdp.actions().size() : 1;
      right.table.resize(4 * width * (estimator.table == TableUse::two_frozen_tables ? 2 : 1));
      for (std::size_t i = 0; i < right.table.size(); ++i)
        right.table[i] = draws.between(-9, 9) + Rational(i) / 100;
      const std::vector<const Fault*> faults = faults_of(estimator.parts);
      right = with_fault(right, *faults[seed % faults.size()]).front();
      BOOST_TEST((check_sampled(estimator, right, right, 2000, seed, {.tolerance = 1}).verdict !=
                  Verdict::fail),
                 estimator.name << ", seed " << seed);
    }
  }
}
