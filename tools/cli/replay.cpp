#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/learner_inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/judge/learner_reports.hpp"

namespace rloracle::cli {
namespace {

/// The option's table, or else that of the model's probe.
LearnerTable table_argument(const Arguments& arguments, const Subject& subject,
                            const std::string& option, bool by_action,
                            const std::vector<Rational>& of_probe = {}) {
  if (arguments.has(option)) return subject.table(option, by_action);
  if (of_probe.empty()) throw InputError("this learner needs the table " + option + "; give it");
  LearnerTable table;
  for (const Rational& value : of_probe) table.emplace_back(to_double(value));
  return table;
}

Log checked_log(const LogSource& source, const Mdp& mdp, Notices& notices) {
  const auto* steps = std::get_if<LogInMemory>(&source);
  if (steps == nullptr) return read_checked_log(std::get<std::string>(source), mdp, notices);
  Log log(mdp);
  for (std::size_t row = 0; row < steps->size; ++row) {
    const LoggedStep step = steps->step(row, mdp);
    try {
      log.append(step);
    } catch (const InputError& error) {
      throw InputError(fmt::format("log[{}]: {}", row, error.what()));
    }
  }
  return log;
}

Status run_replay(const Arguments& arguments) {
  return print_report(replay_report(arguments, *arguments.text("LOG")), arguments);
}

}  // namespace

Report replay_report(const Arguments& arguments, const LogSource& log) {
  const Learner learner = learner_argument(arguments);
  const Subject subject(arguments);
  const Settings given = subject.settings(arguments.has("--policy"));
  const Experiment experiment = learner_experiment_argument(arguments, subject, learner, given);
  require_stated_settings(subject.model(), learner, given, experiment.step_per_visit);
  for (const char* option : {"--loss", "--batch-size", "--target-every"}) {
    if (!learner.takes_minibatches() || arguments.has(option)) continue;
    throw InputError(fmt::format("the updates of {} depend on {}; give it", learner.name, option));
  }
  if (!learner.takes_minibatches()) refuse_options(arguments, {"--start"}, learner.name);
  refuse_options(arguments, {"--buffer-size"}, "replay");

  Notices notices;
  const Settings probe = subject.model().probe.value_or(Settings{});
  ReplayInput input{checked_log(log, subject.mdp(), notices),
                    table_argument(arguments, subject, "--initial", learner.by_action(),
                                   learner.by_action() ? probe.action_values : probe.values),
                    table_argument(arguments, subject, "--final", learner.by_action())};
  print_notices(notices);
  if (learner.has_second_table()) {
    std::ranges::copy(
        table_argument(arguments, subject, "--second-initial", true, probe.second_action_values),
        std::back_inserter(input.initial));
    std::ranges::copy(table_argument(arguments, subject, "--second-final", true),
                      std::back_inserter(input.final));
  }
  input.precision = precision_argument(arguments);
  return judged(replay(experiment, learner, input), subject.mdp());
}

Command replay_command() {
  std::vector<Parameter> parameters = subject_parameters_with({"--time-limit", "--behaviour"});
  parameters.insert(
      parameters.end(),
      {{"LOG", "The transitions, in the order in which they were learnt from", Parameter::required},
       {"--learner", "One of " + learner_names(), Parameter::required},
       {"--step-size", "The learner's step size"},
       {"--n", "The n of n-step TD"},
       {"--lambda", "The lambda of a trace"},
       {"--epsilon", "The exploration of expected SARSA's epsilon-greedy policy"},
       {"--initial", "The table before the first step, as a file or a number"},
       {"--final", "The table after the last step", Parameter::required},
       {"--second-final", "Double Q-learning's final table B, or an actor's final logits"},
       {"--precision", "The learner's arithmetic: float32 (default) or float64"},
       convention_parameter()});
  for (const Parameter& setting : learner_parameters()) parameters.push_back(setting);
  return {"replay", "Judge every update of a logged run", parameters, run_replay};
}

}  // namespace rloracle::cli
