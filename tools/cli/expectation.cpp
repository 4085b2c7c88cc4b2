#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/judge/episode_files.hpp"
#include "rloracle/judge/expectation_reports.hpp"
#include "rloracle/rules/named.hpp"

namespace rloracle::cli {
namespace {

ExpectationOptions expectation_options(const Arguments& arguments) {
  ExpectationOptions options{.printed = true};
  if (const auto x = positive_argument(arguments, "--tolerance")) options.tolerance = to_double(*x);
  if (const auto x = positive_argument(arguments, "--rounding")) options.rounding = to_double(*x);
  options.float64 = named(std::array<std::string_view, 2>{"float32", "float64"},
                          arguments.text("--precision").value_or("float32"), "precision",
                          std::identity()) == "float64";
  return options;
}

Status run_expectation(const Arguments& arguments) {
  const Estimator estimator = estimator_named(*arguments.text("--estimator"));
  const ExpectationOptions options = expectation_options(arguments);
  const Subject subject(arguments);
  Experiment experiment = subject.experiment(estimator);
  Notices notices;
  const std::vector<double> estimates =
      read_estimates(*arguments.text("ESTIMATES"), estimator, experiment, notices);
  print_notices(notices);
  const ExpectationCheck check(estimator, experiment);
  const ExpectationReport report = check.judge(estimates, options);
  fmt::print("{}", arguments.json() ? report_json(report, check) : report_text(report, check));
  return status_of(report.verdict);
}

}  // namespace

Command expectation_command() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back({"ESTIMATES", "A table with your estimate for each row that episodes lists",
                        Parameter::required});
  parameters.push_back({"--estimator", "As for episodes, like the settings", Parameter::required});
  for (const Parameter& setting : setting_parameters()) parameters.push_back(setting);
  parameters.insert(
      parameters.end(),
      {convention_parameter(),
       {"--precision", "Your estimator's arithmetic: float32 (default) or float64"},
       {"--rounding", "How far rounding may move an estimate (default: a derived bound)"},
       {"--tolerance", "The smallest bias that must not pass (default: 5% of the largest mean)"}});
  return {"expectation", "Judge an estimator by its output on every episode, without sampling",
          parameters, run_expectation};
}

}  // namespace rloracle::cli
