#include "rloracle/cases/catalogue.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/learner_inputs.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/judge/black_box/fixed_points.hpp"

namespace rloracle::cli {
namespace {

constexpr std::size_t most_stored_dqn_outcomes = 10'000;

/// Null where the learner never updates the entry.
Cells learnt_cells(const Experiment& experiment, const std::vector<Enclosure>& by_pair) {
  const std::vector<bool> updated = updated_pairs(experiment, {true, Shape::by_pair});
  std::vector<std::optional<Enclosure>> values(by_pair.size());
  for (Index pair = 0; pair < by_pair.size(); ++pair) {
    if (updated[pair]) values[pair] = by_pair[pair];
  }
  return pair_cells(*experiment.mdp, values);
}

std::vector<SheetEntry> dqn_settings(const Experiment& experiment, const Arguments& arguments) {
  const Mdp& mdp = *experiment.mdp;
  std::vector<SheetEntry> settings = {{"discount", scalar(experiment.discount)},
                                      {"loss", *arguments.text("--loss")}};
  if (const auto& delta = experiment.minibatches.huber_delta) {
    settings.push_back({"delta", scalar(*delta)});
  }
  if (const auto fault = arguments.text("--fault")) settings.push_back({"fault", *fault});
  if (experiment.time_limit) {
    settings.push_back({"time_limit", static_cast<long>(*experiment.time_limit)});
  }
  if (experiment.start) settings.push_back({"start", cells({state_axis(mdp)}, *experiment.start)});
  settings.push_back({"behaviour", pair_cells(mdp, *experiment.behaviour)});
  if (!experiment.table.empty()) {
    settings.push_back({"initial", cells({state_axis(mdp)}, experiment.table)});
  }
  return settings;
}

/// --initial, where 0.1 is a tenth and not the double nearest to it.
std::vector<Rational> initial_as_written(const Arguments& arguments, const Subject& subject) {
  std::vector<Rational> values = subject.exact_table("--initial", false);
  const std::string text = *arguments.text("--initial");
  if (const auto number = try_parse_number(text)) {
    require_few_copies(*number, values.size());
    std::ranges::fill(values, *number);
  } else if (!arguments.tables.contains("--initial")) {
    Notices told_before;
    for (const ValueEntry& entry : read_value_table(text, subject.mdp(), told_before)) {
      values[entry.state] = entry.exact.value_or(0);
    }
  }
  return values;
}

Sheet dqn_sheet(const Arguments& arguments) {
  const Subject subject(arguments);
  Settings given = subject.settings(false);
  if (arguments.has("--initial")) given.values = initial_as_written(arguments, subject);
  Experiment experiment = experiment_of(subject.model(), TableUse::baseline, given);
  experiment.behaviour = given.behaviour.value_or(Policy::uniform(subject.mdp()));
  experiment.minibatches.huber_delta = huber_delta_argument(arguments);
  if (const auto name = arguments.text("--fault")) {
    experiment = with_named_fault(experiment, *name, learner_named("double-dqn").parts());
    if (mistakes_time_limit(experiment.variation) && !experiment.time_limit) {
      throw InputError(fmt::format("{} shows only at a time limit; give --time-limit", *name));
    }
  }
  const FixedRange range = dqn_fixed_range(experiment, digits_argument(arguments));
  return {"The least and the greatest table at which DQN's expected update is zero.",
          subject.stored_mdp(most_stored_dqn_outcomes),
          dqn_settings(experiment, arguments),
          {{"least", learnt_cells(experiment, range.least)},
           {"greatest", learnt_cells(experiment, range.greatest)}}};
}

std::vector<SelfcheckTrial> dqn_trials() {
  const Model probe = load_case(dqn_learner.probe);
  Experiment right = learner_experiment(probe, dqn_learner, {});
  right.minibatches.huber_delta = 1;
  const Fault& fault = fault_named("target-copy-wrong", dqn_learner.parts());
  const ReplayReport report = replay_sampled(dqn_learner, right, right, 0);
  return {{probe.name, "dqn", "replay", Verdict::pass, report.verdict,
           fmt::format("{} transitions", report.transitions)},
          faulty_trial(probe.name, "dqn", "replay",
                       replay_sampled(dqn_learner, right, with_fault(right, fault)[0], 0), fault)};
}

std::vector<MethodExample> dqn_examples() {
  std::vector<MethodExample> examples = {
      {"jackpot-squared", {{"MODEL", "jackpot"}, {"--loss", "squared"}}},
      {"jackpot-huber", {{"MODEL", "jackpot"}, {"--loss", "huber"}}},
      {"intervals", {{"MODEL", "loop"}, {"--loss", "huber"}, {"--delta", "1/4"}}}};
  for (const std::string fault :
       {"terminal-bootstrapped", "truncation-as-termination", "bootstrap-from-reset-observation",
        "bootstrap-from-current-state", "max-over-illegal-actions",
        "target-copy-wrong:never-refreshed"}) {
    examples.push_back({fault.substr(0, fault.find(':')),
                        {{"MODEL", "probe-replay"},
                         {"--loss", "huber"},
                         {"--delta", "2"},
                         {"--initial", "12"},
                         {"--fault", fault}}});
  }
  return examples;
}

}  // namespace

DeepMethod dqn_method() {
  std::vector<Parameter> parameters = subject_parameters_with({"--time-limit"});
  std::erase_if(parameters, [](const Parameter& p) { return p.name == "--policy"; });
  std::vector<Parameter> loss = loss_parameters();
  loss[0].kind = Parameter::required;
  parameters.insert(parameters.end(), loss.begin(), loss.end());
  parameters.insert(
      parameters.end(),
      {{"--fault", "The fixed point under a known fault, such as truncation-as-termination"},
       {"--behaviour", "The policy that fills the replay buffer (default: uniform)"},
       {"--initial", "By state, the value of entries that are never updated (default: 0)"}});
  return {.name = "dqn",
          .summary = "Compute where DQN settles, under the squared or the Huber loss",
          .parameters = parameters,
          .truth = dqn_sheet,
          .examples = dqn_examples(),
          .trials = dqn_trials};
}

}  // namespace rloracle::cli
