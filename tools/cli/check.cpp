#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/judge/judged_rows.hpp"
#include "rloracle/judge/row_reports.hpp"

namespace rloracle::cli {
namespace {

Status run_check(const Arguments& arguments) {
  const Estimator estimator = estimator_named(*arguments.text("--estimator"));
  const Subject subject(arguments);
  const RowCheckOptions options = subject.row_options(estimator);
  Experiment experiment = subject.experiment(estimator);
  const std::string path = *arguments.text("ROWS");
  JudgedRows rows(path, estimator, experiment);

  std::span<const double> block = rows.next_block();
  if (block.empty())
    fail_at(printable(path), 1, "no row follows the header; write one for each sample");
  RowCheck check(estimator, experiment, options, block);
  while (!(block = rows.next_block()).empty()) check.add(block);
  const RowReport report = check.report();
  fmt::print("{}", arguments.json() ? report_json(report, subject.mdp())
                                    : report_text(report, subject.mdp()));
  return status_of(report.verdict);
}

}  // namespace

Command check_command() {
  std::vector<Parameter> parameters = mean_test_parameters();
  parameters.push_back(
      {"ROWS", "A table with one independent sample in each row", Parameter::required});
  return {"check", "Judge an estimator's rows against its exact moments", parameters, run_check};
}

}  // namespace rloracle::cli
