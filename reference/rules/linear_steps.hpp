#pragma once

#include <array>
#include <vector>

#include "rloracle/rules/experiment.hpp"

// Updates whose target is linear in the table, with weights that do not depend on it. That holds
// for a learner under a fixed policy, and for any learner while its table is frozen. The samplers
// draw these steps, and the exact moments sum over them.

namespace rloracle {

/// An entry of a table, an action or a node, with its weight or chance.
struct Weighted {
  Index index;
  Rational weight;
};

/// One way that a step can go.
struct LinearStep {
  Rational probability;
  /// The entry that it updates, laid out as in an Experiment's table.
  Index entry = 0;
  Rational reward;
  /// The target bootstraps from this weighted sum of entries; empty if it does not bootstrap.
  std::vector<Weighted> reads;
  /// The node that follows or, if `restarts`, which of the restarts does.
  Index next = 0;
  bool restarts = false;
  /// The count of steps towards the time limit begins again.
  bool resets_clock = false;
};

/// A learner that follows the experiment's policy, as a Markov chain. A node is a state with all
/// that the learner carries into it, such as SARSA's action.
struct LinearRun {
  /// By node, and then by whether the step is the one that the time limit cuts.
  std::vector<std::array<std::vector<LinearStep>, 2>> steps;
  /// Distributions of nodes. A run begins with the first.
  std::vector<std::vector<Weighted>> restarts;
  /// 0 if no episode of the run can be cut.
  std::size_t time_limit = 0;
  /// The entries of the table for each state.
  Index width = 1;

  /// The entries that the experiment's columns report.
  std::vector<Index> reported;
};

/// TD(0), SARSA or expected SARSA, for state_value, next_action and policy_mean. Where a fault
/// reads a state without actions, all its entries count alike. A step in which the environment
/// resets itself counts as one of the run's only if it is learnt from.
[[nodiscard]] LinearRun linear_run(const Experiment& experiment, Bootstrap bootstrap);

/// By column: the ways of one step from its pair, for a learner that is ε-greedy in the
/// experiment's frozen table. With `two_tables`, the first chooses the next action and the second
/// values it. If there is a time limit, it cuts the step of each state's last action, so that rows
/// hold steps of both kinds. Throws DomainError if the target depends on how a tie is broken.
[[nodiscard]] std::vector<std::vector<LinearStep>> frozen_steps(const Experiment& experiment,
                                                                Bootstrap bootstrap,
                                                                bool two_tables = false);

}  // namespace rloracle
