#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "rloracle/rules/learners.hpp"

namespace rloracle {

inline constexpr std::size_t most_logged_steps = 10'000'000;

/// A fault from outside the rules: what the learner makes of a reward. The log keeps the true one.
using RewardDistortion = std::function<double(double)>;

/// Tables are laid out as a Learner's.
struct LoggedRun {
  std::vector<double> initial;
  std::vector<Experience> log;
  std::vector<double> final;
};

/// Runs the learner for the experiment's steps, in its coding. Entries that the experiment's table
/// lacks start at random from 1 to 2, terminal rows included, since zeros hide faults. A learner
/// acts by the experiment's policy if it evaluates that, and otherwise ε-greedily or by its actor.
/// DQN makes one update after each step, and its log holds the minibatches one after another.
[[nodiscard]] LoggedRun run_learner(const Experiment& experiment, const Learner& learner,
                                    std::uint64_t seed, const RewardDistortion& distortion = {});

}  // namespace rloracle
