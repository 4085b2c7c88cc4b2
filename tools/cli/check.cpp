#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/row_streams.hpp"
#include "rloracle/cli/subject.hpp"
#include "rloracle/judge/rows/row_reports.hpp"

namespace rloracle::cli {
namespace {

/// A file's header narrows the experiment's columns.
RowBlocks row_blocks(const RowSource& rows, Estimation& asked) {
  if (const auto* path = std::get_if<std::string>(&rows))
    return file_blocks(*path, asked.estimator, asked.experiment);
  return array_blocks(std::get<1>(rows), asked.experiment.columns.size());
}

Status run_check(const Arguments& arguments) {
  return print_report(check_report(arguments, *arguments.text("ROWS")), arguments);
}

}  // namespace

Report check_report(const Arguments& arguments, const RowSource& rows) {
  Estimation asked(arguments);
  const RowCheckOptions options = asked.subject.row_options(asked.estimator);
  const RowBlocks next_block = row_blocks(rows, asked);
  std::span<const double> block = first_block(next_block, rows);
  RowCheck check(asked.estimator, asked.experiment, options, block);
  while (!(block = next_block()).empty()) check.add(block);
  return judged(check.report(), asked.subject.mdp());
}

Command check_command() {
  std::vector<Parameter> parameters = mean_test_parameters();
  parameters.push_back(
      {"ROWS", "A table with one independent sample in each row", Parameter::required});
  return {"check", "Judge an estimator's rows against its exact moments", parameters, run_check};
}

}  // namespace rloracle::cli
