#include "rloracle/evidence/evidence.hpp"

#include <algorithm>

#include "rloracle/core/parallel.hpp"
#include "rloracle/evidence/benches.hpp"

namespace rloracle {
namespace {

std::vector<Mutant> unknown_mutants(const Bench& bench) {
  const Experiment& declared = bench.declared;
  std::vector<Mutant> mutants = {
      {"scaled by 1.5", nullptr, declared, [](const Rational& r) { return r * fraction(3, 2); }},
      {"clipped to 1", nullptr, declared,
       [](const Rational& r) { return std::clamp<Rational>(r, -1, 1); }}};
  if (bench.has_step_size) {
    mutants.push_back({"step size halved", nullptr, declared});
    mutants.back().run.step_size /= 2;
  }
  if (!bench.known.empty() && bench.known.front().fault != &fault::wrong_discount) {
    mutants.push_back(
        {bench.known.front().name + " with half the discount", nullptr, bench.known.front().run});
    mutants.back().run.discount /= 2;
  }
  return mutants;
}

/// Runs the trials of one bench, each on a stream of its own.
class BenchRun {
 public:
  BenchRun(Bench bench, const EvidenceSize& size, std::uint64_t stream)
      : bench_(std::move(bench)), size_(size), stream_(stream) {
    if (!bench_.is_random) size_.verdicts = 1;
  }

  SubjectEvidence measure() {
    SubjectEvidence result{.check = bench_.check,
                           .subject = bench_.subject,
                           .within_tolerance = bench_.within_tolerance};
    for (unsigned bits = 0; bits < 8; ++bits) {
      Mutant right{.run = bench_.declared};
      right.run.coding = {(bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0};
      for (const TrialResult& trial : repeat(right, TrialAim::passing, size_.verdicts)) {
        (bits == 0 ? result.right_passes : result.variants_pass)
            .add(trial.verdict == Verdict::pass);
        result.slowest_pass = std::max(result.slowest_pass, trial.used);
      }
    }
    for (const Mutant& mutant : bench_.known) result.known.push_back(measure(mutant));
    for (const Mutant& mutant : unknown_mutants(bench_)) result.unknown.push_back(measure(mutant));
    return result;
  }

 private:
  std::vector<TrialResult> repeat(const Mutant& mutant, TrialAim aim, std::size_t times) {
    const RepeatedTrial trial = bench_.trial(mutant, aim);
    std::vector<TrialResult> results;
    while (results.size() < times) results.push_back(trial(++stream_));
    return results;
  }

  /// A probe promises speed only for the faults that it knows.
  MutantEvidence measure(const Mutant& mutant) {
    const std::vector<TrialResult> namings =
        repeat(mutant, TrialAim::naming, bench_.names_slowly ? size_.namings : size_.verdicts);
    const bool sooner = bench_.names_slowly && mutant.fault != nullptr;
    MutantEvidence result{mutant.name, mutant.fault};
    for (const TrialResult& trial :
         sooner ? repeat(mutant, TrialAim::catching, size_.verdicts) : namings) {
      result.caught.add(trial.verdict == Verdict::fail);
      result.slowest = std::max(result.slowest, trial.used);
    }
    for (const TrialResult& trial : namings) {
      result.named.add(trial.cause != nullptr && trial.cause == mutant.fault);
      result.misnamed.add(trial.cause != nullptr && trial.cause != mutant.fault);
    }
    return result;
  }

  Bench bench_;
  EvidenceSize size_;
  std::uint64_t stream_;
};

}  // namespace

Evidence measure_evidence(const EvidenceSize& size, std::uint64_t seed) {
  std::vector<std::function<Bench()>> benches;
  for (const Estimator& estimator : estimators())
    benches.emplace_back([&] { return mean_test_bench(estimator); });
  for (const Estimator& estimator : episode_estimators())
    benches.emplace_back([&] { return expectation_bench(estimator); });
  for (const Learner& learner : learners)
    benches.emplace_back([&] { return replay_bench(learner); });

  Evidence evidence{std::vector<SubjectEvidence>(benches.size())};
  std::vector<std::vector<Calibration>> calibrations(estimators().size());
  parallel_for(benches.size() + calibrations.size(), 1, [&](std::size_t job, std::size_t) {
    const std::uint64_t stream = RandomStream(seed, job).next();
    if (job < benches.size()) {
      evidence.subjects[job] = BenchRun(benches[job](), size, stream).measure();
    } else {
      const std::size_t k = job - benches.size();
      calibrations[k] = calibrate(estimators()[k], size.calibrations, stream);
    }
  });
  for (const std::vector<Calibration>& some : calibrations) {
    evidence.calibrations.insert(evidence.calibrations.end(), some.begin(), some.end());
  }
  return evidence;
}

}  // namespace rloracle
