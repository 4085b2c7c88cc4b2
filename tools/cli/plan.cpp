#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/judge/row_reports.hpp"

namespace rloracle::cli {
namespace {

Status run_plan(const Arguments& arguments) {
  const Estimator estimator = estimator_named(*arguments.text("--estimator"));
  const Subject subject(arguments);
  Experiment experiment = subject.experiment(estimator);
  experiment.columns = usual_columns(estimator, subject.mdp());
  const RowPlan plan = RowCheck(estimator, experiment, subject.row_options(estimator)).plan();
  fmt::print("{}", (arguments.json() ? plan_json : plan_text)(plan, experiment));
  return Status::success;
}

}  // namespace

Command plan_command() {
  return {"plan", "Say how many rows check needs, before you sample them", mean_test_parameters(),
          run_plan};
}

}  // namespace rloracle::cli
