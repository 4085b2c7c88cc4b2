#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rloracle/findings/judgement.hpp"
#include "rloracle/findings/precision.hpp"
#include "rloracle/judge/replay/log.hpp"
#include "rloracle/sampling/logged_run.hpp"

namespace rloracle {

/// Laid out as a Learner's. An entry that the learner does not have is empty.
using LearnerTable = std::vector<std::optional<double>>;

struct ReplayInput {
  Log log;
  /// Finite, with every entry that the log updates or bootstraps from.
  LearnerTable initial;
  LearnerTable final;
  /// That of the learner's arithmetic. float32 suits float64 too.
  Precision precision = Precision::float32;
};

struct ReplayReport : Judgement {
  Learner learner = q_learning;
  Precision precision = Precision::float32;
  std::size_t transitions = 0;
  /// The entry that uses most of its bound.
  std::size_t worst = 0;
  double expected = 0;
  double observed = 0;
  double bound = 0;
  /// After INCONCLUSIVE, what would give a verdict; after FAIL, what could show it to be a
  /// convention.
  std::vector<std::string> needs;
};

/// The experiment that a learner runs on this model: experiment_of, with the learner's tables.
[[nodiscard]] Experiment learner_experiment(const Model& model, const Learner& learner,
                                            const Settings& given = {});

/// Throws InputError unless each setting that the learner's updates read is given, or set by the
/// model's probe. Replay with a guessed one would fail correct code.
void require_stated_settings(const Model& model, const Learner& learner, const Settings& given,
                             bool step_per_visit);

/// Repeats the log's updates with a running bound on the learner's rounding errors. FAIL if a final
/// entry is outside its bound; PASS if not, if the bounds are narrow, and if every known fault that
/// the task can expose would have failed. The experiment's table and steps are not read. Throws
/// InputError if the log does not suit the learner.
[[nodiscard]] ReplayReport replay(const Experiment& experiment, const Learner& learner,
                                  const ReplayInput& input);

/// Runs the reference learner under `run`, in its coding, and judges it as if it were `declared`.
[[nodiscard]] ReplayReport replay_sampled(const Learner& learner, const Experiment& declared,
                                          const Experiment& run, std::uint64_t seed,
                                          const RewardDistortion& distortion = {});

}  // namespace rloracle
