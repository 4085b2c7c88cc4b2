#pragma once

#include <functional>
#include <memory>

#include "rloracle/core/changed_rewards.hpp"
#include "rloracle/core/model.hpp"
#include "rloracle/evidence/evidence.hpp"
#include "rloracle/judge/estimators/estimators.hpp"
#include "rloracle/rules/learners.hpp"
#include "rloracle/statistics/verdict.hpp"

namespace rloracle {

/// What a trial is for, which decides how much data it is given.
enum class TrialAim { passing, catching, naming };

struct TrialResult {
  Verdict verdict;
  /// Rows or transitions.
  std::size_t used;
  const Fault* cause = nullptr;
};

/// One program under one check. Each stream gives an independent repeat.
using RepeatedTrial = std::function<TrialResult(std::uint64_t stream)>;

struct Mutant {
  std::string name;
  const Fault* fault;
  Experiment run;
  RewardChange rewards;
  /// The rows that the plan asks for naming it.
  double rows_to_name = 0;
};

/// One estimator or learner under one check, ready to judge any program.
struct Bench {
  std::string check;
  std::string subject;
  std::shared_ptr<const Model> model;
  Experiment declared;
  /// The known faults that can show here.
  std::vector<Mutant> known;
  std::vector<std::string> within_tolerance;
  bool has_step_size = false;
  /// Whether a cause needs more data than a verdict.
  bool names_slowly = false;
  /// Whether repeats differ at all.
  bool is_random = true;
  /// The mutant outlives the result.
  std::function<RepeatedTrial(const Mutant&, TrialAim)> trial;
};

[[nodiscard]] Bench mean_test_bench(const Estimator& estimator);
[[nodiscard]] Bench expectation_bench(const Estimator& estimator);
[[nodiscard]] Bench replay_bench(const Learner& learner);

/// On the estimator's probe, with rare rewards, and without variance.
[[nodiscard]] std::vector<Calibration> calibrate(const Estimator& estimator, std::size_t repeats,
                                                 std::uint64_t stream);

}  // namespace rloracle
