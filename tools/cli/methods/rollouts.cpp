// The commands a2c and ppo.

#include "rloracle/rules/rollouts.hpp"

#include <fmt/ranges.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/rollouts/rollout_update.hpp"

namespace rloracle::cli {
namespace {

std::vector<Parameter> rollout_parameters(bool clips) {
  std::vector<std::string> settings = {"--time-limit", "--n", "--lambda", "--table", "--entropy"};
  if (clips) settings.insert(settings.end(), {"--new-policy", "--clip"});
  std::vector<Parameter> parameters = subject_parameters_with(settings);
  parameters.push_back(
      {"--rollouts", "Take the first so many rollouts of a fresh run (default: the steady state)"});
  parameters.push_back(convention_parameter());
  return parameters;
}

/// The experiment that the arguments ask about, with a sheet that has its settings.
struct AskedRollouts {
  AskedRollouts(const Arguments& arguments, const Estimator& estimator, std::string_view what)
      : subject(arguments), experiment(subject.experiment(estimator)) {
    if (!arguments.has("--rollouts")) experiment.rollouts.reset();
    const Mdp& mdp = subject.mdp();
    const std::size_t count = experiment.rollouts.value_or(0);
    sheet.title = fmt::format("{} per step, {}.", what,
                              count == 0   ? "in the steady state"
                              : count == 1 ? "over the first rollout of a run"
                                           : fmt::format("over the first {} rollouts", count));
    sheet.mdp = {subject.shared_model(), &mdp};
    sheet.settings = {{"discount", scalar(experiment.discount)},
                      {"lambda", scalar(experiment.lambda)},
                      {"n", long(experiment.lookahead)},
                      {"rollouts", long(count)},
                      {"time_limit", long(experiment.time_limit.value_or(0))},
                      {"entropy", scalar(experiment.entropy)},
                      {"start", by_state(experiment.required_start())},
                      {"policy", pair_cells(mdp, experiment.policy)},
                      {"table", by_state(experiment.table)}};
    if (const auto names = arguments.texts("--convention"); !names.empty()) {
      sheet.settings.push_back({"convention", fmt::format("{}", fmt::join(names, ", "))});
    }
  }

  template <class Values>
  [[nodiscard]] Cells by_state(const Values& values) const {
    return cells({state_axis(subject.mdp())}, values);
  }
  /// Unless there are none.
  template <class Values>
  void add_by_pair(std::string name, const Values& values) {
    if (!values.empty())
      sheet.results.push_back({std::move(name), pair_cells(subject.mdp(), values)});
  }

  Subject subject;
  Experiment experiment;
  Sheet sheet;
};

Sheet a2c_sheet(const Arguments& arguments) {
  AskedRollouts asked(arguments, estimator_named("a2c"), "A2C's expected update");
  const A2cUpdate result = a2c_update(asked.experiment, digits_argument(arguments));
  asked.add_by_pair("update", result.update);
  asked.add_by_pair("gradient", result.gradient);
  asked.add_by_pair("bias", result.bias);
  std::vector<SheetEntry>& results = asked.sheet.results;
  if (result.angle) results.push_back({"angle", scalar(*result.angle)});
  results.push_back({"critic_update", asked.by_state(result.critic_update)});
  results.push_back({"visits", asked.by_state(result.visits)});
  return asked.sheet;
}

Sheet ppo_sheet(const Arguments& arguments) {
  AskedRollouts asked(arguments, estimator_named("ppo"), "PPO's expected clipped objective");
  const Mdp& mdp = asked.subject.mdp();
  const PpoUpdate result = ppo_update(asked.experiment, digits_argument(arguments));
  asked.sheet.settings.push_back({"clip", scalar(asked.experiment.clip)});
  asked.sheet.settings.push_back({"new_policy", pair_cells(mdp, learnt_policy(asked.experiment))});
  asked.sheet.results.push_back({"objective", scalar(result.objective)});
  asked.add_by_pair("gradient", result.gradient);
  asked.add_by_pair("ratios", result.ratios);
  asked.add_by_pair("advantages", result.advantages);
  asked.add_by_pair("gains", result.gains);
  asked.add_by_pair("losses", result.losses);
  std::vector<Index> kinks;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (!mdp.is_terminal(state) && !result.gradient[mdp.pairs(state).front()])
      kinks.push_back(state);
  }
  if (!kinks.empty()) {
    asked.sheet.results.push_back(
        {"no_gradient", fmt::format("a ratio is exactly on the edge of the clip in {}",
                                    name_some(mdp.states(), kinks))});
  }
  return asked.sheet;
}

std::vector<SelfcheckTrial> rollout_trials(std::string_view name, const std::string& subject,
                                           std::string_view fault_name) {
  constexpr std::size_t rows = 8000;
  const Estimator estimator = estimator_named(name);
  const Model probe = load_case(estimator.probe);
  const Experiment declared = experiment_of(probe, estimator.table);
  const Fault& fault = fault_named(fault_name, estimator.parts);
  const auto judge = [&](const Experiment& run) {
    return check_sampled(estimator, declared, run, rows, 0,
                         {.tolerance = probe_tolerance(probe, estimator)});
  };
  const std::string check = fmt::format("mean of {} rows", rows);
  return {
      {probe.name, subject, check, Verdict::pass, judge(declared).verdict},
      faulty_trial(probe.name, subject, check, judge(with_fault(declared, fault).front()), fault)};
}

}  // namespace

DeepMethod a2c_method() {
  return {
      .name = "a2c",
      .summary = "A2C's expected update under a given critic, and its bias",
      .parameters = rollout_parameters(false),
      .truth = a2c_sheet,
      .examples = {{"steady", {{"MODEL", "probe"}}},
                   {"first-rollouts",
                    {{"MODEL", "probe"}, {"--rollouts", "2"}, {"--entropy", "0"}}},
                   {"loop",
                    {{"MODEL", "loop"}, {"--table", "1"}, {"--n", "5"}, {"--time-limit", "8"}}}},
      .trials = [] { return rollout_trials("a2c", "A2C", "bootstrap-from-reset-observation"); }};
}

DeepMethod ppo_method() {
  return {.name = "ppo",
          .summary = "PPO's expected clipped objective and its gradient",
          .parameters = rollout_parameters(true),
          .truth = ppo_sheet,
          .examples = {{"steady", {{"MODEL", "probe"}}},
                       {"first-rollout",
                        {{"MODEL", "probe"}, {"--rollouts", "1"}, {"--entropy", "0"}}}},
          .trials = [] { return rollout_trials("ppo", "PPO", "ppo-min-before-advantage"); }};
}

}  // namespace rloracle::cli
