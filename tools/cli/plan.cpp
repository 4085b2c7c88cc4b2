#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/judge/rows/row_reports.hpp"

namespace rloracle::cli {
namespace {

Status run_plan(const Arguments& arguments) {
  return print_report(plan_report(arguments), arguments);
}

}  // namespace

Report plan_report(const Arguments& arguments) {
  const auto [estimator, subject, experiment] = Estimation(arguments);
  const RowPlan plan = RowCheck(estimator, experiment, subject.row_options(estimator)).plan();
  return report_of(Verdict::pass, plan_text(plan, experiment), plan_json(plan, experiment));
}

Command plan_command() {
  return {"plan", "Say how many rows check needs, before you sample them", mean_test_parameters(),
          run_plan};
}

}  // namespace rloracle::cli
