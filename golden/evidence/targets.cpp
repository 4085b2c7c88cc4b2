#include <algorithm>

#include <fmt/format.h>

#include "rloracle/evidence/evidence.hpp"

namespace rloracle {
namespace {

/// Met if at least `percent` of all that is counted went well.
class TargetCount {
 public:
  TargetCount(std::string_view wording, std::size_t percent)
      : target_{wording}, percent_(percent) {}

  void count(const Frequency& good, std::string_view where) {
    target_.measured += good;
    if (good.hits < good.trials)
      target_.shortfalls.push_back(fmt::format("{}: {} of {}", where, good.hits, good.trials));
  }
  [[nodiscard]] EvidenceTarget result() const {
    EvidenceTarget target = target_;
    target.met = target.measured.trials > 0 &&
                 100 * target.measured.hits >= percent_ * target.measured.trials;
    return target;
  }

 private:
  EvidenceTarget target_;
  std::size_t percent_;
};

Frequency complement(const Frequency& frequency) {
  return {frequency.trials - frequency.hits, frequency.trials};
}
Frequency once(bool happened) { return {happened ? 1U : 0U, 1}; }

bool within_rate(const Frequency& errors) {
  return static_cast<double>(errors.hits) <= calibrated_rate * static_cast<double>(errors.trials);
}

}  // namespace

std::vector<EvidenceTarget> evidence_targets(const Evidence& evidence) {
  TargetCount passes("right code passes within the probe's budget", 100);
  TargetCount variants("so do its correct variants", 100);
  TargetCount covered("every known fault is caught by some check", 100);
  TargetCount caught("mutants fail within the probe's budget", 100);
  TargetCount named("at least 90% are named rightly", 90);
  TargetCount not_misnamed("none is given another's name", 100);
  TargetCount strangers("unknown faults are caught", 100);
  TargetCount unnamed("at least 90% of them are left unnamed", 90);
  TargetCount calibrated("error rates are within 0.01", 100);
  std::vector<const Fault*> found;
  for (const SubjectEvidence& subject : evidence.subjects) {
    const std::string place = subject.check + " " + subject.subject;
    passes.count(subject.right_passes, place);
    variants.count(subject.variants_pass, place);
    for (const MutantEvidence& mutant : subject.known) {
      const std::string where = place + ", " + mutant.name;
      caught.count(mutant.caught, where);
      named.count(mutant.named, where);
      not_misnamed.count(complement(mutant.misnamed), where);
      if (mutant.caught.hits == mutant.caught.trials) found.push_back(mutant.fault);
    }
    for (const MutantEvidence& mutant : subject.unknown) {
      strangers.count(mutant.caught, place + ", " + mutant.name);
      unnamed.count(complement(mutant.misnamed), place + ", " + mutant.name);
    }
  }
  for (const Fault* fault : faults_of(~Parts{0}))
    covered.count(once(std::ranges::count(found, fault) > 0), fault->name);
  for (const Calibration& one : evidence.calibrations) {
    calibrated.count(once(within_rate(one.false_fail)),
                     fmt::format("false FAIL of {}, {}", one.estimator, one.task));
    calibrated.count(once(within_rate(one.false_pass)),
                     fmt::format("false PASS of {}, {}", one.estimator, one.task));
  }
  return {passes.result(),    variants.result(), covered.result(),
          caught.result(),    named.result(),    not_misnamed.result(),
          strangers.result(), unnamed.result(),  calibrated.result()};
}

bool meets_targets(const Evidence& evidence) {
  return std::ranges::all_of(evidence_targets(evidence), &EvidenceTarget::met);
}

}  // namespace rloracle
