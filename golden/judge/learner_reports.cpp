#include "rloracle/judge/learner_reports.hpp"

#include <cmath>

#include <fmt/format.h>

#include "rloracle/findings/findings.hpp"

namespace rloracle {
namespace {

bool is_in_second_table(const Mdp& mdp, const ReplayReport& report) {
  return report.worst >= report.learner.first_size(mdp);
}

WorstEntry worst_entry(const Mdp& mdp, const ReplayReport& report) {
  const bool second = is_in_second_table(mdp, report);
  const auto entry =
      static_cast<Index>(report.worst - (second ? report.learner.first_size(mdp) : 0));
  if (!second && !report.learner.by_action()) {
    return {entry, std::nullopt, report.expected, report.observed};
  }
  const Index width = mdp.actions().size();
  return {entry / width, entry % width, report.expected, report.observed};
}

WorstEntry worst_entry(const AccuracyReport& report) {
  return {report.worst.state, report.worst.action, report.expected, report.observed};
}

std::string needs_text(const std::vector<std::string>& needs) {
  std::string text;
  for (const std::string& need : needs) text += finding_text("needs", need);
  return text;
}

}  // namespace

std::string report_text(const ReplayReport& report, const Mdp& mdp) {
  std::string text = fmt::format("{}: {}, {} transitions\n", verdict_word(report.verdict),
                                 report.learner.name, report.transitions);
  text += findings_text(report, mdp, worst_entry(mdp, report));
  const char* table = !report.learner.has_second_table() ? ""
                      : is_in_second_table(mdp, report)  ? " of the second table"
                                                         : " of the first table";
  text += finding_text("bound", fmt::format("{:.2g} in that entry{}, for {} and the digits printed",
                                            report.bound, table, precision_name(report.precision)));
  if (report.verdict == Verdict::fail && report.cause == nullptr) {
    text += finding_text("scope",
                         "Replay follows the declared update alone. Judge a variant, such as Adam, "
                         "replacing traces or a decaying rate, with accuracy.");
  }
  text += needs_text(report.needs);
  return text;
}

std::string report_json(const ReplayReport& report, const Mdp& mdp) {
  Sink sink;
  JsonWriter json(sink);
  write_findings(json.begin_object(), report, mdp, worst_entry(mdp, report));
  if (report.learner.has_second_table()) {
    json.member("worst_table", is_in_second_table(mdp, report) ? "second" : "first");
  }
  json.member("learner", report.learner.name).member("transitions", report.transitions);
  json.member("bound", report.bound).key("needs").array(report.needs).end_object();
  return sink.text();
}

std::string report_text(const TransitionReport& report, const Mdp& /*mdp*/) {
  std::string text =
      fmt::format("{}: {} transitions\n", verdict_word(report.verdict), report.transitions);
  if (report.impossible_row != 0) {
    text += finding_text("impossible",
                         fmt::format("transition {}: {}", report.impossible_row, report.objection));
    return text;
  }
  if (!report.worst.empty()) {
    text +=
        finding_text("worst", fmt::format("{}: expected {:.4g}, observed {:.4g} ({} of {})",
                                          report.worst, report.expected, report.observed.share(),
                                          report.observed.hits, report.observed.trials));
  }
  text += finding_text("tolerance",
                       fmt::format("{:g}, shown for {} of {} pairs", report.options.tolerance,
                                   report.pairs_shown, report.pairs));
  text +=
      finding_text("start", report.options.tests_start ? fmt::format("{} episodes", report.starts)
                                                       : "not tested");
  text += rates_text(report.options.rates);
  text += needs_text(report.needs);
  return text;
}

std::string report_json(const TransitionReport& report, const Mdp& /*mdp*/) {
  Sink sink;
  JsonWriter json(sink);
  json.begin_object().member("verdict", verdict_name(report.verdict)).key("impossible");
  if (report.impossible_row != 0) {
    json.begin_object(JsonWriter::one_line).member("transition", report.impossible_row);
    json.member("reason", report.objection).end_object();
  } else {
    json.null();
  }
  json.key("worst");
  if (!report.worst.empty()) {
    json.begin_object(JsonWriter::one_line).member("outcome", report.worst);
    json.member("expected", report.expected).member("observed", report.observed.share());
    json.member("trials", report.observed.trials).end_object();
  } else {
    json.null();
  }
  json.member("transitions", report.transitions).member("pairs", report.pairs);
  json.member("pairs_shown", report.pairs_shown).member("tests_start", report.options.tests_start);
  json.member("starts", report.starts).member("tolerance", report.options.tolerance);
  json.member("alpha", report.options.rates.false_fail)
      .member("beta", report.options.rates.false_pass);
  json.key("needs").array(report.needs).end_object();
  return sink.text();
}

std::string report_text(const AccuracyReport& report, const Mdp& mdp) {
  const AccuracyOptions& options = report.options;
  std::string text = fmt::format(
      "{}: {} of {} runs end within {:g} {}, in {} columns\n", verdict_word(report.verdict),
      report.near.hits, report.near.trials, options.tolerance,
      report.by_angle ? "degrees of the expected update" : "of the fixed point", report.columns);
  // Rounded down, so that it never claims more than it has.
  text += finding_text(
      "confidence",
      fmt::format("{:g}% that {} than {:g}% of such runs do",
                  std::min(std::floor(report.confidence * 1e4), 9999.0) / 100,
                  report.near.share() > options.share ? "more" : "fewer", 100 * options.share));
  text += finding_text("distance", fmt::format("{:.3g}{} in the median run", report.median_distance,
                                               report.by_angle ? " degrees" : ""));
  text += findings_text(report, mdp, worst_entry(report));
  text += rates_text(options.rates);
  if (report.more_runs > 0) {
    text += finding_text("needs", fmt::format("at least {} more runs", report.more_runs));
  }
  text += finding_text("scope",
                       "the learner with its settings; whether its code is right is not judged");
  return text;
}

std::string report_json(const AccuracyReport& report, const Mdp& mdp) {
  Sink sink;
  JsonWriter json(sink);
  write_findings(json.begin_object(), report, mdp, worst_entry(report));
  json.member("runs", report.near.trials).member("near", report.near.hits);
  json.member("columns", report.columns).member("confidence", report.confidence);
  json.member("median_distance", report.median_distance).member("more_runs", report.more_runs);
  json.member(report.by_angle ? "angle" : "tolerance", report.options.tolerance)
      .member("share", report.options.share);
  json.member("alpha", report.options.rates.false_fail)
      .member("beta", report.options.rates.false_pass);
  json.end_object();
  return sink.text();
}

}  // namespace rloracle
