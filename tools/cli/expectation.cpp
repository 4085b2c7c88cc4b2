#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/judge/expectation/episode_files.hpp"
#include "rloracle/judge/expectation/expectation_reports.hpp"

namespace rloracle::cli {
namespace {

ExpectationOptions expectation_options(const Arguments& arguments) {
  ExpectationOptions options;
  if (const auto x = arguments.number("--tolerance", above_zero()))
    options.tolerance = to_double(*x);
  if (const auto x = arguments.number("--rounding", above_zero())) options.rounding = to_double(*x);
  options.float64 = precision_argument(arguments) == Precision::float64;
  return options;
}

Status run_expectation(const Arguments& arguments) {
  return print_report(expectation_report(arguments, *arguments.text("ESTIMATES")), arguments);
}

}  // namespace

Report expectation_report(const Arguments& arguments, const RowSource& estimates) {
  ExpectationOptions options = expectation_options(arguments);
  Estimation asked(arguments);
  std::vector<double> read;
  if (const auto* path = std::get_if<std::string>(&estimates)) {
    Notices notices;
    read = read_estimates(*path, asked.estimator, asked.experiment, notices);
    print_notices(notices);
    options.printed = true;
  }
  const ExpectationCheck check(asked.estimator, asked.experiment);
  return judged(
      check.judge(options.printed ? std::span<const double>(read) : std::get<1>(estimates),
                  options),
      check);
}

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
