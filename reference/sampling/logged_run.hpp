#pragma once

#include <cstdint>
#include <vector>

#include "rloracle/rules/learners.hpp"

namespace rloracle {

struct Behaviour {
  /// A learner of action values acts at random with this chance, and otherwise greedily. A learner
  /// of state values follows the experiment's policy.
  double exploration = 0.3;
  /// Episodes are cut after so many steps; 0 for never.
  std::size_t time_limit = 20;
};

/// Tables are laid out as an Experiment's.
struct LoggedRun {
  std::vector<double> initial;
  std::vector<Experience> log;
  std::vector<double> final;
};

/// Runs the learner for the experiment's steps. If the experiment has no table, it starts from
/// random values from 1 to 2, terminal rows included, since zeros hide faults.
[[nodiscard]] LoggedRun run_learner(const Experiment& experiment, const Learner& learner,
                                    const Behaviour& behaviour, std::uint64_t seed);

}  // namespace rloracle
