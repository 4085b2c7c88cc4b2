#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/learner_inputs.hpp"
#include "rloracle/judge/learner_reports.hpp"

namespace rloracle::cli {
namespace {

Status run_accuracy(const Arguments& arguments) {
  const Subject subject(arguments);
  const bool optimal = arguments.text("--policy") == "optimal";
  Settings given = subject.settings(!optimal);
  if (arguments.has("--initial")) given.values = subject.exact_table("--initial", false);
  Experiment experiment = subject.experiment(accuracy_parts, TableUse::baseline, given);
  experiment.behaviour = given.behaviour;  // a probe's is for its off-policy estimators
  AccuracyOptions options{.tolerance = to_double(*positive_argument(arguments, "--tolerance"))};
  options.rates = rates_argument(arguments, options.rates);
  if (const auto share = positive_argument(arguments, "--share", 1))
    options.share = to_double(*share);

  SampleRows file(*arguments.text("ROWS"), subject.mdp());
  std::vector<double> rows;
  for (auto row = file.next(); !row.empty(); row = file.next()) {
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return print_report(arguments, subject.mdp(),
                      check_accuracy(experiment, optimal, file.columns(), rows, options));
}

}  // namespace

Command accuracy_command() {
  std::vector<Parameter> parameters = subject_parameters_with({"--time-limit", "--epsilon"});
  std::erase_if(parameters, [](const Parameter& p) { return p.name == "--policy"; });
  parameters.insert(
      parameters.end(),
      {{"ROWS", "The final table of each independent run, one to a row", Parameter::required},
       {"--policy", "Whose values are learnt: optimal, uniform, a name or a file",
        Parameter::required},
       {"--tolerance", "A run is near if no entry is further off than this", Parameter::required},
       {"--behaviour", "The policy that acts (default: --policy, or epsilon-greedy for optimal)"},
       {"--initial", "The value that states keep if they are never updated (default: 0)"},
       {"--share", "The claim is that more than this share of runs end near (default: 0.5)"},
       {"--alpha", "The chance of FAIL if the claim holds (default: 0.01)"},
       {"--beta", "The chance of PASS if it does not (default: 0.01)"},
       convention_parameter()});
  return {"accuracy", "Judge whether a learner's runs end near their fixed point", parameters,
          run_accuracy};
}

}  // namespace rloracle::cli
