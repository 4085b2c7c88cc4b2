#include "rloracle/findings/findings.hpp"

#include <fmt/ranges.h>

namespace rloracle {
namespace {

std::string labels_text(const LabelledEntry& entry) {
  std::string text;
  for (const auto& [kind, label] : entry.labels)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", kind, quoted_text(label));
  return text;
}

}  // namespace

WorstEntry column_entry(const Mdp& mdp, Shape shape, Index column, double expected,
                        double observed) {
  if (shape != Shape::by_pair) return {column, {}, expected, observed};
  return {mdp.state_of(column), mdp.action_of(column), expected, observed};
}

LabelledEntry labelled(const Mdp& mdp, const WorstEntry& entry) {
  LabelledEntry result{
      {{"state", std::string(mdp.states()[entry.state])}}, entry.expected, entry.observed};
  if (entry.action) result.labels.emplace_back("action", mdp.actions()[*entry.action]);
  return result;
}

std::string describe_entry(const Mdp& mdp, Index state, std::optional<Index> action) {
  return labels_text(labelled(mdp, {state, action, 0, 0}));
}

std::vector<std::string_view> fault_names(const std::vector<const Fault*>& faults) {
  std::vector<std::string_view> names(faults.size());
  std::ranges::transform(faults, names.begin(), &Fault::name);
  return names;
}

std::string faults_text(std::string_view label, const std::vector<const Fault*>& faults) {
  return faults.empty()
             ? ""
             : finding_text(label, fmt::format("{}", fmt::join(fault_names(faults), ", ")));
}

std::string verdict_word(Verdict verdict) {
  std::string word(verdict_name(verdict));
  for (char& letter : word) letter = static_cast<char>(letter - 'a' + 'A');
  return word;
}

std::string finding_text(std::string_view label, std::string_view text) {
  return fmt::format("  {:<14}{}\n", label, text);
}

std::string all_zero_text() {
  return finding_text("all zero",
                      "Every value is 0; does the estimate reach the array that you save?");
}

std::string rates_text(const ErrorRates& rates) {
  return finding_text("error rates", fmt::format("false FAIL {:g}, false PASS {:g}",
                                                 rates.false_fail, rates.false_pass));
}

std::string findings_text(const Judgement& judgement, const Mdp& mdp, const WorstEntry& worst) {
  return findings_text(judgement, labelled(mdp, worst));
}

std::string findings_text(const Judgement& judgement, const LabelledEntry& worst) {
  std::string text =
      finding_text("worst", fmt::format("{}: expected {:.8g}, observed {:.8g}", labels_text(worst),
                                        worst.expected, worst.observed));
  if (const Fault* cause = judgement.cause) {
    const std::string discount = cause == &fault::wrong_discount
                                     ? fmt::format(" (near {:.4g})", judgement.cause_discount)
                                     : "";
    text += finding_text("cause", fmt::format("consistent with {}{}", cause->name, discount));
    text += finding_text("remedy", cause->remedy);
    if (cause->convention) {
      text += finding_text(
          "",
          fmt::format("It is a convention: if it is meant, give --convention {}.", cause->name));
    }
    return text;
  }
  if (judgement.verdict == Verdict::fail) {
    text += finding_text("cause", "no single known fault is confirmed");
  }
  text += faults_text("excluded", judgement.excluded);
  text += faults_text("not excluded", judgement.not_excluded);
  text += faults_text("cannot show", judgement.without_effect);
  return text;
}

void write_findings(JsonWriter& json, const Judgement& judgement, const Mdp& mdp,
                    const WorstEntry& worst) {
  write_findings(json, judgement, labelled(mdp, worst));
}

void write_findings(JsonWriter& json, const Judgement& judgement, const LabelledEntry& worst) {
  json.member("verdict", verdict_name(judgement.verdict)).key("cause");
  if (const Fault* cause = judgement.cause) {
    json.value(cause->name).member("convention", cause->convention).member("remedy", cause->remedy);
    if (cause == &fault::wrong_discount) json.member("discount", judgement.cause_discount);
  } else {
    json.null();
  }
  json.key("worst").begin_object(JsonWriter::one_line);
  for (const auto& [kind, label] : worst.labels) json.member(kind, label);
  json.member("expected", worst.expected).member("observed", worst.observed).end_object();
  json.key("excluded").array(fault_names(judgement.excluded));
  json.key("not_excluded").array(fault_names(judgement.not_excluded));
  json.key("cannot_show").array(fault_names(judgement.without_effect));
}

}  // namespace rloracle
