#pragma once

#include <vector>

#include "rloracle/rules/learners.hpp"

namespace rloracle {

/// A transition log that the model allows.
struct Log {
  /// With the model's own rewards.
  std::vector<Experience> steps;
  /// The most that a logged reward differs from the model's.
  double reward_error = 0;

  /// Appends a row as a file gives it, and completes the previous row from it. Throws InputError,
  /// saying what differs, unless the model has such a transition.
  void append(const Mdp& mdp, Experience row);
};

}  // namespace rloracle
