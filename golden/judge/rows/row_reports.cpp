#include "rloracle/judge/rows/row_reports.hpp"

#include <cmath>

#include "rloracle/judge/rows/row_terms.hpp"

namespace rloracle {
namespace {

LabelledEntry worst_column(const RowReport& report, const Mdp& mdp) {
  return labelled(
      mdp, column_entry(mdp, report.shape, report.columns[report.test.worst],
                        report.terms.expected[report.test.worst].mean, report.test.observed_mean));
}

LabelledEntry worst_column(const MeanReport& report, const std::vector<std::string>& names) {
  return {{{"column", names[report.test.worst]}},
          report.terms.expected[report.test.worst].mean,
          report.test.observed_mean};
}

/// Whether rounding, and not the number of rows, may be what stands in the way of a verdict.
bool rounding_is_large(const MeanReport& report) {
  return report.terms.expected[report.test.worst].rounding > report.terms.tolerance / 4;
}

std::string mean_report_text(const MeanReport& report, const LabelledEntry& worst) {
  const RowTerms& terms = report.terms;
  std::string text = fmt::format("{}: {}, {} rows of {}\n", verdict_word(report.verdict),
                                 terms.estimator, report.test.rows, shape_text(terms));
  text += findings_text(report, worst);
  if (report.verdict == Verdict::fail && !std::isfinite(report.test.observed_mean)) {
    text += finding_text("not finite", "That column holds NaN, an infinity or an empty cell.");
  }
  const Hypothesis& claimed = terms.expected[report.test.worst];
  if (report.verdict == Verdict::fail && report.all_zero) {
    text += all_zero_text();
  } else if (report.verdict == Verdict::fail && report.test.rows >= 30 &&
             claimed.deviation > claimed.rounding && report.test.observed_spread < 1e-5) {
    text += finding_text("no variation", "That column's rows are all equal; was a seed repeated?");
  }
  text += finding_text("tolerance",
                       fmt::format("{:.3g}, with {:.2g} allowed for rounding", terms.tolerance,
                                   terms.expected[report.test.worst].rounding));
  text += rates_text(terms.rates);
  if (report.verdict != Verdict::inconclusive) return text;
  if (report.only_spread_differs) {
    return text + finding_text("needs", fmt::format("your --baseline or --convention: the rows "
                                                    "spread {:.2g} times as far as declared",
                                                    report.test.observed_spread));
  }
  text += finding_text("needs", fmt::format("about {:.0f} more rows, or a larger --tolerance",
                                            report.test.more_rows));
  if (rounding_is_large(report)) {
    text += finding_text(
        "", "Rounding may hide a fault: print more digits, or give --rounding (0 if exact).");
  }
  return text;
}

std::string mean_report_json(const MeanReport& report, const LabelledEntry& worst) {
  Sink sink;
  JsonWriter json(sink);
  write_findings(json.begin_object(), report, worst);
  write_terms(json, report.terms);
  json.member("rounding", report.terms.expected[report.test.worst].rounding);
  json.member("rows", report.test.rows).member("columns", report.terms.expected.size());
  write_row_count(json, "more_rows", report.test.more_rows);
  json.member("needs_digits", report.verdict == Verdict::inconclusive && rounding_is_large(report));
  json.member("needs_baseline", report.only_spread_differs);
  json.member("log_fail_evidence", report.test.log_fail_evidence);
  json.member("log_pass_evidence", report.test.log_pass_evidence).end_object();
  return sink.text();
}

}  // namespace

std::string report_text(const RowReport& report, const Mdp& mdp) {
  return mean_report_text(report, worst_column(report, mdp));
}

std::string report_json(const RowReport& report, const Mdp& mdp) {
  return mean_report_json(report, worst_column(report, mdp));
}

std::string report_text(const MeanReport& report, const std::vector<std::string>& names) {
  return mean_report_text(report, worst_column(report, names));
}

std::string report_json(const MeanReport& report, const std::vector<std::string>& names) {
  return mean_report_json(report, worst_column(report, names));
}

}  // namespace rloracle
