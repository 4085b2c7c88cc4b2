#pragma once

#include <vector>

#include "rloracle/rules/experiment.hpp"

namespace rloracle {

/// What a learner under test is told. Tables and policies go by state or, where they have actions,
/// by state * actions + action.
struct Task {
  double gamma = 0;
  double step_size = 0;
  double actor_step_size = 0;
  double epsilon = 0;
  double lambda = 0;
  std::size_t steps = 0;
  std::size_t n = 0;
  std::size_t group_size = 0;
  /// Of A2C and PPO, whose runs are so many rollouts of n steps.
  std::size_t rollouts = 0;
  double entropy = 0;
  double clip = 0;
  /// The table to start from; for an estimator that learns nothing, its critic or baseline.
  std::vector<double> initial;
  bool initial_by_action = false;
  /// Double Q-learning's table B, or an actor's logits.
  std::vector<double> second_initial;
  /// The policy that is evaluated, and the one that acts.
  std::vector<double> policy;
  std::vector<double> behaviour;
  /// Where PPO's objective is differentiated.
  std::vector<double> new_policy;
};

/// The experiment's settings in doubles.
[[nodiscard]] Task task_of(const Experiment& experiment, const Policy& acting,
                           bool initial_by_action);

}  // namespace rloracle
