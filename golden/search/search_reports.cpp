#include <fmt/ranges.h>

#include "rloracle/findings/findings.hpp"
#include "rloracle/search/search_check.hpp"

namespace rloracle::games {
namespace {

std::string search_headline(const SearchReport& report) {
  if (report.verdict == Verdict::fail) return "no way of breaking ties gives these visit counts";
  if (report.undecided > 0) {
    return fmt::format("{} of {} position(s) have too many ties to try", report.undecided,
                       report.positions);
  }
  return fmt::format("the visit counts at {} position(s) are those of PUCT{}", report.positions,
                     report ? "" : ", but faulty searches could give them too");
}

}  // namespace

std::string report_text(const SearchReport& report) {
  std::string text = fmt::format("{}: {}\n", verdict_word(report.verdict), search_headline(report));
  if (const auto& miss = report.miss) {
    text += finding_text("position", positions()[miss->position].label);
    text += finding_text("expected", fmt::format("{}", fmt::join(miss->expected, " ")));
    text += finding_text("observed", fmt::format("{}", fmt::join(miss->observed, " ")));
  }
  const std::string forms = fmt::format("{}", fmt::join(report.explanation, " and "));
  if (const Fault* cause = report.cause) {
    text += finding_text("cause", "consistent with " + forms);
    text += finding_text("remedy", cause->remedy);
    if (cause->convention) {
      text +=
          finding_text("", fmt::format("It is a convention: if it is meant, give --convention {}.",
                                       fmt::join(report.explanation, " --convention ")));
    }
  } else if (report.verdict == Verdict::fail) {
    text += finding_text("cause", "no single known fault is confirmed");
    text +=
        finding_text("remedy", "Check --c-puct, and search each position afresh, without noise.");
  } else if (!report) {
    if (!forms.empty()) text += finding_text("also fits", forms);
    text += finding_text(
        "remedy", report.undecided > 0
                      ? "Break ties by a rule and declare it, as in --convention puct-ties:first."
                      : "Give more simulations and more positions, some of them late in the game.");
  }
  text += faults_text("excluded", report.excluded) +
          faults_text("not excluded", report.not_excluded) +
          faults_text("cannot show", report.without_effect);
  if (report.without_effect.empty()) return text;
  return text + finding_text("", "In some form. The sign of a leaf needs --values other than 0.");
}

std::string report_json(const SearchReport& report) {
  Sink sink;
  JsonWriter json(sink);
  json.begin_object().member("verdict", verdict_name(report.verdict)).key("cause");
  report.cause != nullptr ? json.value(report.cause->name) : json.null();
  if (report.cause != nullptr)
    json.member("convention", report.cause->convention).member("remedy", report.cause->remedy);
  json.key("explanation").array(report.explanation);
  json.member("positions", report.positions).member("undecided", report.undecided).key("worst");
  if (const auto& miss = report.miss) {
    json.begin_object(JsonWriter::one_line).member("position", positions()[miss->position].label);
    json.key("expected").array(miss->expected).key("observed").array(miss->observed).end_object();
  } else {
    json.null();
  }
  json.key("excluded").array(fault_names(report.excluded));
  json.key("not_excluded").array(fault_names(report.not_excluded));
  json.key("cannot_show").array(fault_names(report.without_effect));
  json.end_object();
  return sink.text();
}

}  // namespace rloracle::games
