#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rloracle/rules/faults.hpp"
#include "rloracle/statistics/frequency_test.hpp"

// Measures how the checks judge the reference code: right, with each known fault, and with faults
// that they do not know. docs/evidence.md describes each measurement.

namespace rloracle {

/// The repeats of each kind of trial.
struct EvidenceSize {
  /// Of a verdict on one mutant, or on one way to code the right rule.
  std::size_t verdicts;
  /// Of naming, where that takes more rows than the verdict.
  std::size_t namings;
  std::size_t calibrations;
};
inline constexpr EvidenceSize full_evidence{20, 4, 2000};
inline constexpr EvidenceSize quick_evidence{1, 1, 100};

/// One form of a known fault, or a fault from outside the catalogue, in one subject.
struct MutantEvidence {
  std::string name;
  /// Null if the catalogue does not know it.
  const Fault* fault = nullptr;
  Frequency caught;
  /// The most rows or transitions that a FAIL took.
  std::size_t slowest = 0;
  Frequency named;
  Frequency misnamed;
};

/// One estimator or learner under one check, on its default probe.
struct SubjectEvidence {
  std::string check;
  std::string subject;
  Frequency right_passes;
  /// The most rows or transitions that a PASS took.
  std::size_t slowest_pass = 0;
  /// In float32, in another algebraic form, with another tie rule, and in each combination.
  Frequency variants_pass;
  std::vector<MutantEvidence> known;
  std::vector<MutantEvidence> unknown;
  /// Conventions that move a mean, but by less than the probe's tolerance.
  std::vector<std::string> within_tolerance;
};

inline constexpr double calibrated_rate = 0.01;

struct Calibration {
  std::string_view estimator;
  std::string_view task;
  Frequency false_fail;
  /// At the bias that the guarantee names.
  Frequency false_pass;
};

struct Evidence {
  std::vector<SubjectEvidence> subjects;
  std::vector<Calibration> calibrations;
};

/// The same at any number of threads.
[[nodiscard]] Evidence measure_evidence(const EvidenceSize& size, std::uint64_t seed);

struct EvidenceTarget {
  std::string_view wording;
  Frequency measured;
  bool met = false;
  /// Where it fell short of all.
  std::vector<std::string> shortfalls;
};

[[nodiscard]] std::vector<EvidenceTarget> evidence_targets(const Evidence& evidence);
[[nodiscard]] bool meets_targets(const Evidence& evidence);
[[nodiscard]] std::string evidence_text(const Evidence& evidence);
[[nodiscard]] std::string evidence_json(const Evidence& evidence);

}  // namespace rloracle
