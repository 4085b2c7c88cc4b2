#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/judge/judged_rows.hpp"
#include "rloracle/judge/row_reports.hpp"

namespace rloracle::cli {
namespace {

/// Whole rows, block by block; empty at the end.
using RowBlocks = std::function<std::span<const double>()>;

/// A file's header narrows the experiment's columns.
RowBlocks row_blocks(const RowSource& rows, Estimation& asked) {
  if (const auto* path = std::get_if<std::string>(&rows)) {
    return [file = std::make_shared<JudgedRows>(*path, asked.estimator, asked.experiment)] {
      return file->next_block();
    };
  }
  const std::span<const double> all = std::get<1>(rows);
  const std::size_t width = asked.experiment.columns.size();
  return [all, size = ((1U << 16U) / width + 1) * width, done = std::size_t{0}]() mutable {
    report_progress("checking rows", double(done), double(all.size()));
    const std::span<const double> block = all.subspan(done, std::min(size, all.size() - done));
    done += block.size();
    return block;
  };
}

Status run_check(const Arguments& arguments) {
  return print_report(check_report(arguments, *arguments.text("ROWS")), arguments);
}

}  // namespace

Report check_report(const Arguments& arguments, const RowSource& rows) {
  Estimation asked(arguments);
  const RowCheckOptions options = asked.subject.row_options(asked.estimator);
  const RowBlocks next_block = row_blocks(rows, asked);
  std::span<const double> block = next_block();
  if (block.empty()) {
    if (const auto* path = std::get_if<std::string>(&rows))
      fail_at(printable(*path), 1, "no row follows the header; write one for each sample");
    throw InputError("there is no row; give one for each sample");
  }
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
