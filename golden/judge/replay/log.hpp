#pragma once

#include <string>
#include <vector>

#include "rloracle/io/run_tables.hpp"
#include "rloracle/rules/learners.hpp"

namespace rloracle {

/// Finds logged steps among a model's outcomes.
class OutcomeFinder {
 public:
  struct Match {
    /// Null if the model has no such step.
    const Outcome* outcome = nullptr;
    Index pair = 0;
    double reward = 0;
    /// The logged reward could be a rounding of the model's, but is over a thousandth of it away.
    bool is_coarse = false;
    /// Without an outcome: what differs, and what to do.
    std::string objection;
  };

  explicit OutcomeFinder(const Mdp& mdp);

  /// The reward may have been computed in float32, or rounded to the digits that it shows.
  [[nodiscard]] Match find(const LoggedStep& step) const;

 private:
  const Mdp* mdp_;
  std::vector<double> rewards_;
  double largest_reward_;
};

/// A transition log that the model allows.
class Log {
 public:
  explicit Log(const Mdp& mdp) : mdp_(&mdp), finder_(mdp) {}

  /// Throws InputError, saying what differs, unless the model has such a transition.
  void append(const LoggedStep& step);

  /// The steps as this learner met them, with the model's own rewards. Throws InputError if the log
  /// is empty or lacks something that the learner needs.
  [[nodiscard]] std::vector<Experience> experiences(const Learner& learner) const;
  /// The most that a logged reward differs from the model's.
  [[nodiscard]] double reward_error() const { return reward_error_; }
  /// Whether each row begins where the one before left off, unless an episode ended there.
  [[nodiscard]] bool is_one_stream() const { return !first_jump_; }

 private:
  void assign_tables(std::vector<Experience>& steps) const;

  const Mdp* mdp_;
  OutcomeFinder finder_;
  std::vector<Experience> steps_;
  /// The last character of each row's `updated_table`, where it has one.
  std::string tables_;
  double reward_error_ = 0;
  std::optional<std::size_t> first_jump_;
};

/// Errors name the file and the line.
[[nodiscard]] Log read_checked_log(const std::string& path, const Mdp& mdp, Notices& notices);

/// The row that a program would log.
[[nodiscard]] LoggedStep logged_step(const Experience& experience);

}  // namespace rloracle
