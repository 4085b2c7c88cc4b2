#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/io/input_file.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/judge/row_check.hpp"

namespace rloracle::cli {
namespace {

/// The columns of a file of rows that the estimator defines: terminal states and unavailable
/// actions are left out, since programs keep anything there.
class JudgedRows {
 public:
  JudgedRows(const std::string& path, const Mdp& mdp, const Estimator& estimator)
      : file_(path, mdp) {
    const bool by_pair = estimator.shape == Shape::by_pair;
    for (std::size_t place = 0; place < file_.columns().size(); ++place) {
      const SampleColumn& column = file_.columns()[place];
      if (column.action.has_value() != by_pair) {
        fail_at(printable(path), 1,
                fmt::format("rows of {} have one column for each {}, unlike that of {}",
                            estimator.name, by_pair ? "state:action" : "state",
                            describe_entry(mdp, column.state, column.action)));
      }
      if (by_pair ? !column.pair : mdp.is_terminal(column.state)) continue;
      places_.push_back(place);
      coordinates_.push_back(by_pair ? *column.pair : column.state);
    }
    if (places_.empty()) {
      fail_at(printable(path), 1, "every column is of a terminal state or an unavailable action");
    }
  }

  [[nodiscard]] const std::vector<Index>& coordinates() const { return coordinates_; }
  [[nodiscard]] const SampleColumn& column(std::size_t i) const {
    return file_.columns()[places_[i]];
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
  std::vector<Index> coordinates_;
  std::vector<double> block_;
  bool ended_ = false;
};

RowCheckOptions row_check_options(const Arguments& arguments) {
  const auto read = [&](const std::string& name, std::optional<int> most) -> std::optional<double> {
    const std::optional<Rational> value = positive_argument(arguments, name, most);
    return value ? std::optional(to_double(*value)) : std::nullopt;
  };
  RowCheckOptions options{read("--tolerance", std::nullopt), read("--rounding", std::nullopt)};
  options.rates.false_fail = read("--alpha", 1).value_or(options.rates.false_fail);
  options.rates.false_pass = read("--beta", 1).value_or(options.rates.false_pass);
  return options;
}

void print_row_report(const RowReport& report, const ErrorRates& rates, const Mdp& mdp,
                      const WorstEntry& worst) {
  print_findings(report, mdp, worst);
  print_finding("tolerance", fmt::format("{:.3g}, with {:.2g} allowed for rounding",
                                         report.tolerance, report.expected.rounding));
  print_finding("error rates", fmt::format("false FAIL {:g}, false PASS {:g}", rates.false_fail,
                                           rates.false_pass));
  if (report.verdict != Verdict::inconclusive) return;
  print_finding("needs", fmt::format("about {:.0f} more rows, or a larger --tolerance",
                                     report.test.more_rows));
  if (report.expected.rounding > report.tolerance / 4) {
    print_finding("",
                  "Rounding is large beside the tolerance: print more digits, or give --rounding.");
  }
}

Status run_check(const Arguments& arguments) {
  const Estimator estimator = estimator_named(*arguments.text("--estimator"));
  RowCheckOptions options = row_check_options(arguments);
  const Subject subject(arguments);
  if (!options.tolerance) options.tolerance = probe_tolerance(subject.model(), estimator);
  Experiment experiment = subject.experiment(estimator);
  const std::string path = *arguments.text("ROWS");
  JudgedRows rows(path, subject.mdp(), estimator);
  experiment.columns = rows.coordinates();

  std::span<const double> block = rows.next_block();
  if (block.empty())
    fail_at(printable(path), 1, "no row follows the header; write one for each sample");
  RowCheck check(estimator, experiment, options, block);
  while (!(block = rows.next_block()).empty()) check.add(block);
  const RowReport report = check.report();

  const SampleColumn& column = rows.column(report.test.worst);
  const WorstEntry worst{column.state, column.action, report.expected.mean,
                         report.test.observed_mean};
  if (!arguments.json()) {
    fmt::print("{}: {}, {} rows of {} columns\n", verdict_word(report.verdict), estimator.name,
               report.test.rows, experiment.columns.size());
    print_row_report(report, options.rates, subject.mdp(), worst);
    return status_of(report.verdict);
  }
  OutputFile output;
  JsonWriter json(output);
  write_findings(json.begin_object(), report, subject.mdp(), worst);
  json.member("estimator", estimator.name).member("rows", report.test.rows);
  json.member("columns", experiment.columns.size());
  json.key("more_rows").literal(fmt::format("{:.0f}", std::min(report.test.more_rows, 1e300)));
  json.member("tolerance", report.tolerance).member("rounding", report.expected.rounding);
  json.member("alpha", options.rates.false_fail).member("beta", options.rates.false_pass);
  json.member("log_fail_evidence", report.test.log_fail_evidence);
  json.member("log_pass_evidence", report.test.log_pass_evidence).end_object();
  output.commit();
  return status_of(report.verdict);
}

}  // namespace

Command check_command() {
  std::vector<Parameter> parameters = subject_parameters();
  parameters.push_back(
      {"ROWS", "A table with one independent sample in each row", Parameter::required});
  parameters.push_back({"--estimator", "One of " + estimator_names(), Parameter::required});
  for (const Parameter& setting : setting_parameters()) parameters.push_back(setting);
  parameters.insert(
      parameters.end(),
      {convention_parameter(),
       {"--tolerance", "The smallest bias that must not pass (default: 5% of the largest mean)"},
       {"--rounding",
        "How far rounding may move a value (default: float32, and the digits printed)"},
       {"--alpha", "The chance of a false FAIL (default: 1e-6)"},
       {"--beta", "The chance of a false PASS (default: 1e-6)"}});
  return {"check", "Judge an estimator's rows against its exact moments", parameters, run_check};
}

}  // namespace rloracle::cli
