#include "rloracle/judge/expectation/expectation_reports.hpp"

#include <fmt/format.h>

#include "rloracle/findings/findings.hpp"

namespace rloracle {
namespace {

WorstEntry worst_expectation(const ExpectationReport& report, const ExpectationCheck& check) {
  return column_entry(*check.experiment().mdp, check.estimator().shape, report.worst,
                      report.expected, report.observed);
}

std::string likeness_text(const ExpectationReport& report) {
  if (report.same_estimates) return "each is the reference's";
  if (report.same_as == nullptr) return "they differ from the reference's";
  return fmt::format("each is that of {}", report.same_as->name);
}

}  // namespace

std::string report_text(const ExpectationReport& report, const ExpectationCheck& check) {
  const std::size_t size = episodes_per_estimate(check.rule(), check.experiment());
  std::string text =
      fmt::format("{}: {}, all {} {}\n", verdict_word(report.verdict), check.estimator().name,
                  report.rows, size == 1 ? "episodes" : fmt::format("groups of {}", size));
  text += findings_text(report, *check.experiment().mdp, worst_expectation(report, check));
  if (report.verdict == Verdict::fail && report.all_zero) text += all_zero_text();
  text += finding_text("estimates", likeness_text(report));
  text += finding_text("bound", fmt::format("{:.2g} for rounding, beside a tolerance of {:.3g}",
                                            report.bound, report.tolerance));
  if (report.verdict == Verdict::inconclusive) {
    text += finding_text("needs", "more digits, --precision float64, or a larger --tolerance");
  }
  return text;
}

std::string report_json(const ExpectationReport& report, const ExpectationCheck& check) {
  Sink sink;
  JsonWriter json(sink);
  write_findings(json.begin_object(), report, *check.experiment().mdp,
                 worst_expectation(report, check));
  json.member("estimator", check.estimator().name).member("rows", report.rows);
  json.member("bound", report.bound).member("tolerance", report.tolerance);
  json.member("same_estimates", report.same_estimates).key("same_as");
  report.same_as != nullptr ? json.value(report.same_as->name) : json.null();
  json.end_object();
  return sink.text();
}

}  // namespace rloracle
