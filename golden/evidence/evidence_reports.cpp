#include <algorithm>

#include <fmt/format.h>

#include "rloracle/evidence/evidence.hpp"
#include "rloracle/io/json_writer.hpp"

namespace rloracle {
namespace {

std::string frequency_text(const Frequency& frequency) {
  return fmt::format("{}/{}", frequency.hits, frequency.trials);
}

MutantEvidence pooled(const std::vector<MutantEvidence>& mutants) {
  MutantEvidence sum;
  for (const MutantEvidence& mutant : mutants) {
    sum.caught += mutant.caught;
    sum.named += mutant.named;
    sum.misnamed += mutant.misnamed;
    sum.slowest = std::max(sum.slowest, mutant.slowest);
  }
  return sum;
}

std::string subjects_text(const Evidence& evidence) {
  constexpr std::string_view layout = "{:<28}{:>8}{:>7}{:>10}{:>6}{:>9}{:>9}{:>7}\n";
  std::string text =
      fmt::format("{:<28}{:>15}{:>25}{:>16}\n", "", "right code", "known faults", "unknown");
  text += fmt::format(layout, "", "PASS", "by", "FAIL", "by", "named", "FAIL", "named");
  for (const SubjectEvidence& subject : evidence.subjects) {
    Frequency passes = subject.right_passes;
    passes += subject.variants_pass;
    const MutantEvidence known = pooled(subject.known);
    const MutantEvidence unknown = pooled(subject.unknown);
    text += fmt::format(layout, subject.check + " " + subject.subject, frequency_text(passes),
                        subject.slowest_pass, frequency_text(known.caught), known.slowest,
                        frequency_text(known.named), frequency_text(unknown.caught),
                        unknown.misnamed.hits);
  }
  return text;
}

std::string mutants_text(const Evidence& evidence) {
  constexpr std::string_view layout = "{:<34}{:>8}{:>11}{:>10}\n";
  std::string text = fmt::format(layout, "fault", "mutants", "FAIL", "named");
  for (const Fault* fault : faults_of(~Parts{0})) {
    std::vector<MutantEvidence> mutants;
    for (const SubjectEvidence& subject : evidence.subjects) {
      std::ranges::copy_if(subject.known, std::back_inserter(mutants),
                           [&](const MutantEvidence& m) { return m.fault == fault; });
    }
    const MutantEvidence sum = pooled(mutants);
    text += fmt::format(layout, fault->name, mutants.size(), frequency_text(sum.caught),
                        frequency_text(sum.named));
  }
  for (const SubjectEvidence& subject : evidence.subjects) {
    for (const std::string& slight : subject.within_tolerance) {
      text += fmt::format("within the tolerance of {} {}: {}\n", subject.check, subject.subject,
                          slight);
    }
  }
  return text;
}

std::string calibration_text(const std::vector<Calibration>& calibrations) {
  const Calibration& first = calibrations.front();
  std::string text =
      fmt::format("{:<28}", fmt::format("false FAIL, PASS in {}", first.false_fail.trials));
  for (const Calibration& one : calibrations) {
    if (one.estimator == first.estimator) text += fmt::format("{:>15}", one.task);
  }
  for (const Calibration& one : calibrations) {
    if (one.task == first.task) text += fmt::format("\n{:<28}", one.estimator);
    text += fmt::format("{:>15}", fmt::format("{}, {}", one.false_fail.hits, one.false_pass.hits));
  }
  return text + "\n";
}

void write_frequency(JsonWriter& json, std::string_view key, const Frequency& frequency) {
  json.key(key).array(std::array{frequency.hits, frequency.trials});
}

void write_mutants(JsonWriter& json, std::string_view key,
                   const std::vector<MutantEvidence>& mutants) {
  json.key(key).begin_array();
  for (const MutantEvidence& mutant : mutants) {
    json.begin_object(JsonWriter::one_line)
        .member("name", mutant.name)
        .member("slowest", mutant.slowest);
    write_frequency(json, "caught", mutant.caught);
    write_frequency(json, "named", mutant.named);
    write_frequency(json, "misnamed", mutant.misnamed);
    json.end_object();
  }
  json.end_array();
}

}  // namespace

std::string evidence_text(const Evidence& evidence) {
  std::string text = fmt::format("{}\n{}\n{}\n", subjects_text(evidence), mutants_text(evidence),
                                 calibration_text(evidence.calibrations));
  for (const EvidenceTarget& target : evidence_targets(evidence)) {
    text += fmt::format("{:<8}{:<46}{:>10}\n", target.met ? "met" : "MISSED", target.wording,
                        frequency_text(target.measured));
    for (const std::string& shortfall : target.shortfalls)
      text += fmt::format("{:<10}{}\n", "", shortfall);
  }
  return text;
}

std::string evidence_json(const Evidence& evidence) {
  Sink sink;
  JsonWriter json(sink);
  json.begin_object()
      .member("verdict", meets_targets(evidence) ? "pass" : "fail")
      .key("targets")
      .begin_array();
  for (const EvidenceTarget& target : evidence_targets(evidence)) {
    json.begin_object(JsonWriter::one_line)
        .member("target", target.wording)
        .member("met", target.met);
    write_frequency(json, "measured", target.measured);
    json.key("shortfalls").array(target.shortfalls).end_object();
  }
  json.end_array().key("subjects").begin_array();
  for (const SubjectEvidence& subject : evidence.subjects) {
    json.begin_object().member("check", subject.check).member("subject", subject.subject);
    write_frequency(json, "right_passes", subject.right_passes);
    write_frequency(json, "variants_pass", subject.variants_pass);
    json.member("slowest_pass", subject.slowest_pass);
    write_mutants(json, "known", subject.known);
    write_mutants(json, "unknown", subject.unknown);
    json.key("within_tolerance").array(subject.within_tolerance).end_object();
  }
  json.end_array().key("calibration").begin_array();
  for (const Calibration& one : evidence.calibrations) {
    json.begin_object(JsonWriter::one_line)
        .member("estimator", one.estimator)
        .member("task", one.task);
    write_frequency(json, "false_fail", one.false_fail);
    write_frequency(json, "false_pass", one.false_pass);
    json.end_object();
  }
  json.end_array().end_object();
  return sink.text();
}

}  // namespace rloracle
