#include "rloracle/cli/angle.hpp"

#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/judge/black_box/angle_check.hpp"
#include "rloracle/judge/learner_reports.hpp"
#include "rloracle/judge/rows/judged_rows.hpp"

namespace rloracle::cli {
namespace {

const std::vector<std::string> angle_settings = {
    "--n", "--lambda", "--table", "--rollouts", "--entropy", "--clip", "--new-policy"};

}  // namespace

std::vector<Parameter> angle_parameters(const std::vector<Parameter>& taken) {
  std::vector<Parameter> parameters = {
      {"--estimator", "a2c or ppo: each row is instead a run's update, judged by its direction"},
      {"--angle", "Such a run is near if it is within so many degrees of the expected update"},
      {"--normalised", "Its advantages were centred and divided by their deviation",
       Parameter::flag}};
  for (const Parameter& setting : subject_parameters_with(angle_settings)) {
    if (std::ranges::count(taken, setting.name, &Parameter::name) == 0 &&
        std::ranges::count(angle_settings, setting.name) != 0) {
      parameters.push_back(setting);
    }
  }
  return parameters;
}

AccuracyOptions accuracy_options(const Arguments& arguments, double tolerance) {
  AccuracyOptions options{.tolerance = tolerance};
  options.rates = rates_argument(arguments, options.rates);
  if (const auto share = arguments.number("--share", above_zero(1)))
    options.share = to_double(*share);
  return options;
}

std::optional<Report> angle_report(const Arguments& arguments, const RowSource& rows) {
  if (!arguments.has("--estimator")) {
    refuse_options(arguments, {"--angle", "--normalised"}, "tables, without --estimator");
    refuse_options(arguments, angle_settings, "tables, without --estimator");
    for (const std::string needed : {"--policy", "--tolerance"}) {
      if (!arguments.has(needed))
        throw InputError(needed + " is required, unless --estimator and --angle are given");
    }
    return std::nullopt;
  }
  refuse_options(arguments, {"--tolerance", "--loss", "--delta"},
                 "--estimator, which takes --angle");
  const std::optional<Rational> angle = arguments.number("--angle", above_zero(90));
  if (!angle) throw InputError("--estimator needs an angle in degrees, as in --angle 10");
  Estimation asked(arguments);
  std::vector<double> values;
  if (const auto* path = std::get_if<std::string>(&rows)) {
    JudgedRows file(*path, asked.estimator, asked.experiment);
    for (auto block = file.next_block(); !block.empty(); block = file.next_block()) {
      values.insert(values.end(), block.begin(), block.end());
    }
  } else {
    values.assign(std::get<1>(rows).begin(), std::get<1>(rows).end());
  }
  return judged(
      check_angle(asked.estimator, asked.experiment, values,
                  accuracy_options(arguments, to_double(*angle)), arguments.has("--normalised")),
      asked.subject.mdp());
}

}  // namespace rloracle::cli
