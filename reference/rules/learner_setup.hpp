#pragma once

#include <vector>

#include "rloracle/rules/learners.hpp"

namespace rloracle {

/// When things are done, where correct programs differ.
struct Timing {
  /// Q(λ) tests the next action after the update, not before it. n-step TD reads the last state's
  /// value once at the end of an episode, not before each of the remaining updates.
  bool other_moment = false;
  /// n-step TD makes its remaining updates when the run stops within an episode.
  bool flushes_at_finish = false;
  /// DQN's updates before it first refreshes its target copy.
  std::size_t first_refresh = 1;
};

/// An Experiment as a learner reads it, in doubles.
struct LearnerSetup {
  /// Throws InputError if the learner cannot run with these settings.
  LearnerSetup(const Experiment& experiment, const Learner& chosen);

  /// Every timing that can matter to the learner; the textbook's is first.
  [[nodiscard]] std::vector<Timing> timings() const;

  const Mdp* mdp;
  Learner learner;
  Variation variation;
  double discount;
  double step_size;
  double actor_step_size;
  bool step_per_visit;
  std::size_t lookahead;
  double lambda;
  double exploration;
  /// By pair; empty unless the learner reads them.
  std::vector<double> policy;
  std::vector<double> behaviour;
  /// Updates are written (1 - α) V + α target.
  bool blends = false;
  /// For a maximum that is replaced by the action taken; otherwise any action may have been.
  bool unlogged_actions_are_greedy = false;
  Timing timing;
  MinibatchSettings minibatches;
  double polyak;
  double delta;
  /// Where episodes may begin, if the log does not say which state each reset led to.
  std::vector<Index> reset_states;
};

}  // namespace rloracle
