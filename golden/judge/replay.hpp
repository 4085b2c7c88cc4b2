#pragma once

#include <optional>
#include <vector>

#include "rloracle/judge/judgement.hpp"
#include "rloracle/judge/log.hpp"

namespace rloracle {

/// Laid out as an Experiment's table. An entry that the learner does not have is empty.
using LearnerTable = std::vector<std::optional<double>>;

struct ReplayInput {
  Log log;
  /// Finite, with every entry that the log updates or bootstraps from.
  LearnerTable initial;
  LearnerTable final;
  /// The learner's unit roundoff. That of float32 suits float64 too.
  double roundoff = 0x1p-24;
  /// Without one, faults that need a time limit do not stand in the way of a PASS.
  bool has_time_limit = true;
};

struct ReplayReport : Judgement {
  /// The entry that uses most of its bound.
  std::size_t worst = 0;
  double expected = 0;
  double observed = 0;
  double bound = 0;
  /// The tables disagree, but rounding in the initial table's few digits could explain it.
  bool initial_too_coarse = false;
};

/// Repeats the log's updates with a running bound on the learner's rounding errors. FAIL if a final
/// entry is outside its bound; PASS if not, and if every known fault that the task can expose would
/// have failed. Reads the experiment's model, discount, step size and variation.
[[nodiscard]] ReplayReport replay(const Experiment& experiment, const Learner& learner,
                                  const ReplayInput& input);

/// Runs the reference learner under `run`, and judges it as if it were `declared`.
[[nodiscard]] ReplayReport replay_sampled(const Learner& learner, const Experiment& declared,
                                          const Experiment& run, std::uint64_t seed);

}  // namespace rloracle
