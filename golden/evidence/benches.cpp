#include "rloracle/evidence/benches.hpp"

#include <fmt/format.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/judge/expectation/expectation.hpp"
#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/judge/rows/row_check.hpp"
#include "rloracle/judge/subject.hpp"

namespace rloracle {
namespace {

/// The rows that a probe promises to be enough.
struct RowBudget {
  std::size_t to_pass;
  std::size_t to_fail;
};
constexpr RowBudget run_budget{1000, 200};
constexpr RowBudget episode_budget{20'000, 2000};
constexpr std::size_t transition_budget = 200;
constexpr double most_naming_rows = 100'000;

/// The mutant's experiment, on the model as it sees it.
std::pair<std::shared_ptr<const Mdp>, Experiment> as_seen(const Mutant& mutant) {
  const auto mdp = std::make_shared<const Mdp>(
      mutant.rewards ? with_rewards(*mutant.run.mdp, mutant.rewards) : *mutant.run.mdp);
  Experiment run = mutant.run;
  run.mdp = mdp.get();
  return {mdp, run};
}

/// Every form of each fault, but only the first wrong discount.
std::vector<Mutant> known_mutants(const Experiment& declared, Parts parts) {
  std::vector<Mutant> mutants;
  for (const Fault* fault : faults_of(parts)) {
    std::size_t number = 0;
    for (const Experiment& form : with_fault(declared, *fault)) {
      if (++number > 1 && fault == &fault::wrong_discount) break;
      mutants.push_back({number == 1 ? std::string(fault->name)
                                     : fmt::format("{} (form {})", fault->name, number),
                         fault, form});
    }
  }
  return mutants;
}

/// In rows, each of which may take several episodes.
RowBudget budget_of(const Estimator& estimator, const Experiment& experiment) {
  if ((estimator.settings & takes::steps) != 0) return run_budget;
  if (std::ranges::count(episode_estimators(), estimator.name, &Estimator::name) == 0)
    return episode_budget;
  const EpisodeRule rule = episode_rule_of(estimator);
  const std::size_t episodes = episodes_per_estimate(rule, experiment) *
                               (begins_at_each_state(rule) ? experiment.columns.size() : 1);
  return {episode_budget.to_pass / episodes, episode_budget.to_fail / episodes};
}

RepeatedTrial mean_trial(const Estimator& estimator, const RowCheck& unused, const Mutant& mutant,
                         TrialAim aim) {
  const RowBudget budget = budget_of(estimator, mutant.run);
  const auto seen = as_seen(mutant);
  const Sampler sampler = estimator.sampler(seen.second);
  const std::size_t width = unused.terms().expected.size();
  if (aim == TrialAim::naming) {
    const auto rows = std::max(
        budget.to_pass, static_cast<std::size_t>(std::min(mutant.rows_to_name, most_naming_rows)));
    return [&unused, seen, sampler, width, rows](std::uint64_t stream) -> TrialResult {
      RowCheck check = unused;
      sample_rows(sampler, width, rows, stream,
                  [&](std::span<const double> block) { check.add(block); });
      const RowReport report = check.report();
      return {report.verdict, rows, report.cause};
    };
  }
  const std::size_t most = aim == TrialAim::passing ? budget.to_pass : budget.to_fail;
  return [&terms = unused.terms(), seen, sampler, width, most](std::uint64_t stream) {
    constexpr std::size_t looks = 20;
    MeanTest test(terms.expected, terms.tolerance, terms.rates);
    std::vector<double> block(most / looks * width);
    RandomStream random(stream, 0);
    TrialResult result{Verdict::inconclusive, 0};
    for (; result.verdict == Verdict::inconclusive && result.used + most / looks <= most;
         result.used += most / looks) {
      for (std::size_t k = 0; k < block.size(); k += width)
        sampler(random, std::span(block).subspan(k, width));
      test.add(block);
      result.verdict = test.result().verdict;
    }
    return result;
  };
}

}  // namespace

Bench mean_test_bench(const Estimator& estimator) {
  const auto model = std::make_shared<const Model>(load_case(estimator.probe));
  Bench bench{"check", std::string(estimator.name), model, experiment_of(*model, estimator.table)};
  bench.declared.columns = usual_columns(estimator, model->mdp);
  const auto check = std::make_shared<const RowCheck>(
      estimator, bench.declared, RowCheckOptions{.tolerance = probe_tolerance(*model, estimator)});
  const RowPlan plan = check->plan();
  for (Mutant& mutant : known_mutants(bench.declared, estimator.parts)) {
    const auto form = std::ranges::find_if(plan.faults, [&](const FaultPlan& planned) {
      return planned.variation == mutant.run.variation &&
             planned.discount == to_double(mutant.run.discount);
    });
    if (form == plan.faults.end()) continue;
    if (mutant.fault->convention && !form->columns.empty() && form->shift < plan.terms.tolerance) {
      bench.within_tolerance.push_back(fmt::format("{} by {:.2g}, against {:g}", mutant.name,
                                                   form->shift, plan.terms.tolerance));
      continue;
    }
    mutant.rows_to_name = form->rows_to_name;
    bench.known.push_back(std::move(mutant));
  }
  bench.has_step_size = (estimator.settings & takes::step_size) != 0;
  bench.names_slowly = true;
  bench.trial = [estimator, check](const Mutant& mutant, TrialAim aim) {
    return mean_trial(estimator, *check, mutant, aim);
  };
  return bench;
}

Bench expectation_bench(const Estimator& estimator) {
  const auto model = std::make_shared<const Model>(load_case(estimator.probe));
  Bench bench{"expectation", std::string(estimator.name), model,
              experiment_of(*model, estimator.table)};
  const auto usual = std::make_shared<const ExpectationCheck>(estimator, bench.declared);
  bench.known = known_mutants(bench.declared, estimator.parts);
  for (Mutant& mutant : bench.known) {
    if (mutant.fault == &fault::one_sample_batch) mutant.run.group_size = 1;
  }
  const std::vector<double> right = usual->estimates_of(bench.declared);
  std::erase_if(bench.known, [&](const Mutant& mutant) {
    return mutant.run.group_size == bench.declared.group_size &&
           usual->estimates_of(mutant.run) == right;
  });
  bench.is_random = false;
  const ExpectationOptions options{.tolerance = probe_tolerance(*model, estimator)};
  bench.trial = [usual, options](const Mutant& mutant, TrialAim) -> RepeatedTrial {
    Experiment declared = usual->experiment();
    declared.group_size = mutant.run.group_size;
    const ExpectationCheck check(usual->estimator(), declared);
    std::vector<double> estimates = check.estimates_of(mutant.run);
    for (double& x : estimates) x = mutant.rewards ? to_double(mutant.rewards(to_rational(x))) : x;
    const ExpectationReport report = check.judge(estimates, options);
    TrialResult result{report.verdict, report.rows, report.cause};
    // A convention that keeps the expectation rightly passes; it is caught if the report names it.
    if (report.verdict == Verdict::pass && report.same_as != nullptr &&
        report.same_as->convention) {
      result = {Verdict::fail, report.rows, report.same_as};
    }
    return [result](std::uint64_t) { return result; };
  };
  return bench;
}

Bench replay_bench(const Learner& learner) {
  const auto model = std::make_shared<const Model>(load_case(learner.probe));
  Bench bench{"replay", std::string(learner.name), model,
              learner_experiment(*model, learner, {.steps = transition_budget})};
  // Between them, the two forms of DQN meet the conventions of both losses.
  if (learner.method == Method::double_minibatches) {
    bench.declared.minibatches.huber_delta = fraction(3, 4);  // it clips some errors, not most
    bench.declared.step_size *= 2;  // its slope is half that of the squared loss
  }
  const ReplayReport right = replay_sampled(learner, bench.declared, bench.declared, 0);
  bench.known = known_mutants(bench.declared, learner.parts());
  std::erase_if(bench.known, [&](const Mutant& mutant) {
    return std::ranges::count(right.without_effect, mutant.fault) > 0;
  });
  // Under the squared loss, half the step size is the known half-squared-error.
  bench.has_step_size = learner.method != Method::minibatches;
  bench.trial = [learner, declared = bench.declared](const Mutant& mutant,
                                                     TrialAim) -> RepeatedTrial {
    return [learner, declared, &mutant](std::uint64_t stream) -> TrialResult {
      const ReplayReport report =
          replay_sampled(learner, declared, mutant.run, stream, [&](double reward) {
            return mutant.rewards ? to_double(mutant.rewards(to_rational(reward))) : reward;
          });
      return {report.verdict, transition_budget, report.cause};
    };
  };
  return bench;
}

}  // namespace rloracle
