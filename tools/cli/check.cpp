#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/judge/row_reports.hpp"

namespace rloracle::cli {
namespace {

/// The columns of a file of rows that the estimator defines.
class JudgedRows {
 public:
  /// Sets the experiment's columns.
  JudgedRows(const std::string& path, const Estimator& estimator, Experiment& experiment)
      : file_(path, *experiment.mdp) {
    try {
      places_ = choose_columns(experiment, estimator, file_.columns());
    } catch (const InputError& error) {
      fail_at(printable(path), 1, error.what());
    }
  }

  /// Whole rows, valid until the next call; empty at the end of the file.
  std::span<const double> next_block() {
    block_.clear();
    while (!ended_ && block_.size() < (1U << 16)) {
      const std::span<const double> row = file_.next();
      ended_ = row.empty();
      if (ended_) break;
      for (const std::size_t place : places_) block_.push_back(row[place]);
    }
    return block_;
  }

 private:
  SampleRows file_;
  std::vector<std::size_t> places_;
  std::vector<double> block_;
  bool ended_ = false;
};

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
