// Every estimator with every form of every fault, on the default probe.

#include <cmath>

#include <boost/test/unit_test.hpp>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/judge/expectation/expectation.hpp"
#include "rloracle/judge/rows/row_check.hpp"
#include "rloracle/judge/subject.hpp"

using namespace rloracle;

namespace {

struct Mutant {
  const Fault* fault;
  Experiment declared;
  Experiment run;
  /// False for a discount within 0.05 of the declared one, which no small sample can show.
  bool is_far;
  /// The fault, or null where another one gives the very same rows.
  const Fault* cause;
};

const Model& probe(const Estimator& estimator) {
  static std::map<std::string_view, Model> models;
  if (!models.contains(estimator.probe))
    models.emplace(estimator.probe, load_case(estimator.probe));
  return models.at(estimator.probe);
}

Experiment probe_experiment(const Estimator& estimator) {
  Experiment experiment = experiment_of(probe(estimator), estimator.table);
  experiment.columns = usual_columns(estimator, *experiment.mdp);
  return experiment;
}

/// Those that move the mean.
std::vector<Mutant> mutants_of(const Estimator& estimator) {
  std::vector<Mutant> mutants;
  for (const Fault* fault : faults_of(estimator.parts)) {
    // The first keeps the mean, and the second adds a step that belongs to no episode.
    if (fault->name == "whole-episode-return" || fault->name == "autoreset-dummy-step") continue;
    Experiment declared = probe_experiment(estimator);
    if (fault->name == "one-sample-batch") declared.group_size = 1;
    for (const Experiment& run : with_fault(declared, *fault)) {
      if (estimator.name == "group-mean" &&
          run.variation.has(fault::data_dependent_scaling["own-return"]))
        continue;
      const Rational gap = abs(run.discount - declared.discount);
      // A lone advantage of 0 also comes of a baseline that includes the episode's own return.
      const bool has_twin = estimator.name == "leave-one-out" &&
                            run.variation.has(fault::one_sample_batch["other-baseline"]);
      mutants.push_back(
          {fault, declared, run, gap == 0 || gap > fraction(1, 20), has_twin ? nullptr : fault});
    }
  }
  return mutants;
}

std::size_t rows_within(std::size_t episodes, const Estimator& estimator, const Experiment& e) {
  const EpisodeRule rule = episode_rule_of(estimator);
  return episodes / episodes_per_estimate(rule, e) / (begins_at_each_state(rule) ? 2 : 1);
}

RowCheckOptions probe_options(const Estimator& estimator) {
  return {.tolerance = probe_tolerance(probe(estimator), estimator)};
}

}  // namespace

BOOST_AUTO_TEST_CASE(correct_code_passes_within_20000_episodes) {
  for (const Estimator& estimator : episode_estimators()) {
    const Experiment right = probe_experiment(estimator);
    for (const Coding coding : {Coding{}, Coding{.float32 = true, .other_form = true}}) {
      Experiment run = right;
      run.coding = coding;
      const RowReport report =
          check_sampled(estimator, right, run, rows_within(20'000, estimator, right), 1,
                        probe_options(estimator));
      BOOST_TEST((report.verdict == Verdict::pass), estimator.name);
    }
  }
}

BOOST_AUTO_TEST_CASE(each_fault_fails_within_2000_episodes_and_is_named_with_more) {
  for (const Estimator& estimator : episode_estimators()) {
    const RowCheck on_probe(estimator, probe_experiment(estimator), probe_options(estimator), {});
    for (const Mutant& mutant : mutants_of(estimator)) {
      if (!mutant.is_far) continue;
      RowCheck check = mutant.declared.group_size > 1
                           ? on_probe
                           : RowCheck(estimator, mutant.declared, probe_options(estimator), {});
      const auto add = [&](std::size_t episodes, std::uint64_t seed) {
        sample_rows(estimator.sampler(mutant.run), estimator.columns(mutant.run).size(),
                    rows_within(episodes, estimator, mutant.run), seed,
                    [&](std::span<const double> rows) { check.add(rows); });
        return check.report();
      };
      BOOST_TEST_CONTEXT(estimator.name << ", " << mutant.fault->name) {
        BOOST_CHECK(add(2000, 1).verdict == Verdict::fail);
        const Fault* cause = nullptr;
        for (std::size_t more = 8000; cause == nullptr && more < 300'000; more *= 2) {
          cause = add(more, more).cause;
        }
        BOOST_CHECK(cause == mutant.cause);
      }
    }
  }
}

// In a group the advantages sum to 0, so samples-cross-paired gives zeros too, up to rounding.
BOOST_AUTO_TEST_CASE(estimates_that_are_all_zero_fail_without_a_cause) {
  for (const Estimator& estimator : episode_estimators()) {
    const Experiment right = probe_experiment(estimator);
    const ExpectationCheck listed(estimator, right);
    const ExpectationReport exact =
        listed.judge(std::vector<double>(listed.estimates_of(right).size()));
    BOOST_TEST(
        (exact.verdict == Verdict::fail && exact.cause == nullptr && exact.same_as == nullptr),
        estimator.name);

    RowCheck check(estimator, right, probe_options(estimator), {});
    check.add(std::vector<double>(20'000 * estimator.columns(right).size()));
    const RowReport sampled = check.report();
    BOOST_TEST((sampled.verdict == Verdict::fail && sampled.cause == nullptr), estimator.name);
  }
}

BOOST_AUTO_TEST_CASE(samples_of_faults_that_read_other_episodes_have_the_solved_moments) {
  constexpr double rows = 100'000;
  for (const Estimator& estimator : episode_estimators()) {
    for (const Mutant& mutant : mutants_of(estimator)) {
      if (!reads_later_episodes(mutant.run.variation)) continue;
      const Moments moments = estimator.moments(mutant.run);
      const double mean = to_double(moments.mean[0].midpoint());
      const double variance = to_double(moments.variance[0].midpoint());
      std::array<double, 3> powers{};
      sample_rows(estimator.sampler(mutant.run), moments.mean.size(), rows, 3, [&](auto block) {
        for (std::size_t i = 0; i < block.size(); i += moments.mean.size()) {
          const double y = block[i] - mean;
          powers = {powers[0] + y, powers[1] + y * y, powers[2] + std::pow(y * y - variance, 2)};
        }
      });
      BOOST_TEST_CONTEXT(estimator.name << ", " << mutant.fault->name) {
        BOOST_TEST(std::abs(powers[0]) < 5 * std::sqrt(rows * variance));
        BOOST_TEST(std::abs(powers[1] - rows * variance) < 5 * std::sqrt(powers[2]));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(expectation_passes_correct_code_and_names_every_fault) {
  for (const Estimator& estimator : episode_estimators()) {
    Experiment right = probe_experiment(estimator);
    const ExpectationCheck on_probe(estimator, right);
    BOOST_CHECK(on_probe.judge(on_probe.estimates_of(right), {.float64 = true}).verdict ==
                Verdict::pass);
    right.coding = {.float32 = true, .other_form = true};
    const ExpectationReport report = on_probe.judge(on_probe.estimates_of(right));
    BOOST_TEST((report.verdict == Verdict::pass && report.same_estimates), estimator.name);
    BOOST_TEST(report.not_excluded.empty(), estimator.name);
    for (Mutant& mutant : mutants_of(estimator)) {
      const ExpectationCheck check(estimator, mutant.declared);
      mutant.run.coding.float32 = true;
      const ExpectationReport faulty = check.judge(check.estimates_of(mutant.run));
      BOOST_TEST((faulty.verdict == Verdict::fail && faulty.cause == mutant.cause),
                 estimator.name << ", " << mutant.fault->name);
    }
  }
}

BOOST_AUTO_TEST_CASE(expectation_passes_other_unbiased_estimators_and_fails_a_slight_scale) {
  const Estimator reinforce = estimator_named("reinforce");
  const Experiment right = probe_experiment(reinforce);
  const ExpectationCheck check(reinforce, right);
  Experiment other = right;
  other.table = {7, -20, 3};
  ExpectationReport report = check.judge(check.estimates_of(other));
  BOOST_CHECK(report.verdict == Verdict::pass && !report.same_estimates && !report.same_as);

  const Fault& whole = fault_named("whole-episode-return", reinforce.parts);
  report = check.judge(check.estimates_of(with_fault(right, whole).front()));
  BOOST_CHECK(report.verdict == Verdict::pass && report.same_as == &whole);

  // A fault on top of another baseline changes every estimate, and is known by its expectation.
  const Fault& dropped = fault_named("gamma-t-dropped", reinforce.parts);
  report = check.judge(check.estimates_of(with_fault(other, dropped).front()));
  BOOST_CHECK(report.cause == &dropped && !report.same_as);

  std::vector<double> scaled = check.estimates_of(right);
  for (double& x : scaled) x *= 1 + 1e-9;
  report = check.judge(scaled, {.float64 = true});
  BOOST_CHECK(report.verdict == Verdict::fail && report.cause == nullptr);

  // A huge estimate widens the bound, and must not buy a PASS with it.
  scaled[0] = 1e30;
  BOOST_CHECK(check.judge(scaled).verdict != Verdict::pass);
}
