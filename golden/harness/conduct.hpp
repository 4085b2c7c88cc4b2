#pragma once

#include "rloracle/harness/trial.hpp"

namespace rloracle {

/// Holds runs to what the mean test assumes of them. Each method throws InputError for a breach.
/// Where chance decides, a learner that keeps to the task is accused with probability below 10^-9.
class Conduct {
 public:
  /// The experiment outlives it. Throws InputError if runs of episodes do not make such rows.
  /// A run's log holds those of `batch` parallel environments, one after another.
  Conduct(const Estimator& estimator, const Experiment& experiment, std::size_t batch);

  [[nodiscard]] const Policy& acting() const { return acting_; }

  /// The steps or the episodes must be those that make one row.
  void require_one_row(const Run& run) const;
  /// Runs that met the same stream of the environment may not act alike beyond chance.
  void require_use_of_seed(std::span<const Run> controls) const;
  /// Actions and first states must be drawn as the task says, in these runs and the earlier ones.
  void require_right_draws(std::span<const Run> runs);

 private:
  void require_whole_episodes(std::span<const Transition> log) const;
  void require_episodes(const std::vector<Index>& origins) const;
  [[nodiscard]] Index pair_of(const Transition& step) const;

  const Experiment& experiment_;
  std::string_view name_;
  /// A row is made in so many steps, and not from whole episodes.
  bool counts_steps_;
  std::size_t batch_;
  bool from_each_state_ = false;
  std::size_t group_size_;
  Policy acting_;
  std::vector<double> chances_;
  std::vector<std::size_t> taken_;
  std::vector<std::size_t> begun_;
};

}  // namespace rloracle
