#include "rloracle/cli/angle.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/learner_inputs.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/judge/learner_reports.hpp"

namespace rloracle::cli {
namespace {

/// Every pair, or every state with actions.
std::vector<SampleColumn> whole_table_columns(const Mdp& mdp, bool by_action) {
  std::vector<SampleColumn> columns;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (by_action) {
      for (const Index pair : mdp.pairs(state))
        columns.push_back({state, mdp.action_of(pair), pair});
    } else if (!mdp.is_terminal(state)) {
      columns.push_back({state});
    }
  }
  return columns;
}

Status run_accuracy(const Arguments& arguments) {
  return print_report(accuracy_report(arguments, *arguments.text("ROWS"), false), arguments);
}

}  // namespace

Report accuracy_report(const Arguments& arguments, const RowSource& rows, bool by_action) {
  if (std::optional<Report> report = angle_report(arguments, rows)) return std::move(*report);
  const Subject subject(arguments);
  const bool optimal = arguments.text("--policy") == "optimal";
  Settings given = subject.settings(!optimal);
  if (arguments.has("--initial")) given.values = subject.exact_table("--initial", false);
  const bool is_dqn = arguments.has("--loss");
  if (!optimal) refuse_options(arguments, {"--loss"}, "a policy other than optimal");
  const Parts parts = is_dqn ? dqn_learner.parts() : accuracy_parts;
  Experiment experiment = subject.experiment(parts, TableUse::baseline, given);
  experiment.minibatches.huber_delta = huber_delta_argument(arguments);
  experiment.behaviour = given.behaviour;  // a probe's is for its off-policy estimators
  AccuracyOptions options =
      accuracy_options(arguments, to_double(*arguments.number("--tolerance", above_zero())));
  options.parts = parts;

  const auto judge = [&](const std::vector<SampleColumn>& columns, std::span<const double> values) {
    return judged(check_accuracy(experiment, optimal, columns, values, options), subject.mdp());
  };
  const auto* path = std::get_if<std::string>(&rows);
  if (path == nullptr)
    return judge(whole_table_columns(subject.mdp(), by_action), std::get<1>(rows));
  SampleRows file(*path, subject.mdp());
  std::vector<double> values;
  for (auto row = file.next(); !row.empty(); row = file.next()) {
    values.insert(values.end(), row.begin(), row.end());
  }
  return judge(file.columns(), values);
}

Command accuracy_command() {
  std::vector<Parameter> parameters = subject_parameters_with({"--time-limit", "--epsilon"});
  std::erase_if(parameters, [](const Parameter& p) { return p.name == "--policy"; });
  parameters.insert(
      parameters.end(),
      {{"ROWS", "The final table of each independent run, one to a row", Parameter::required},
       {"--policy", "Whose values are learnt: optimal, uniform, a name or a file"},
       {"--tolerance", "A run is near if no entry is further off than this"},
       {"--behaviour", "The policy that acts (default: --policy, or epsilon-greedy for optimal)"},
       {"--initial", "The value that states keep if they are never updated (default: 0)"},
       {"--share", "The claim is that more than this share of runs end near (default: 0.5)"},
       {"--alpha", "The chance of FAIL if the claim holds (default: 0.01)"},
       {"--beta", "The chance of PASS if it does not (default: 0.01)"},
       convention_parameter()});
  std::ranges::copy(loss_parameters(), std::back_inserter(parameters));
  for (const Parameter& extra : angle_parameters(parameters)) parameters.push_back(extra);
  return {"accuracy", "Judge whether a learner's runs end near their fixed point", parameters,
          run_accuracy};
}

}  // namespace rloracle::cli
