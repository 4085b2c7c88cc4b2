#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/quantity.hpp"
#include "rloracle/huber/fixed_range.hpp"
#include "rloracle/rules/experiment.hpp"

namespace rloracle {

/// What a one-step learner converges to as its step size shrinks.
struct LearningGoal {
  /// Optimal values, not those of the experiment's policy.
  bool optimal = false;
  /// v by state, or q by pair.
  Shape shape = Shape::by_state;
};

/// By pair: whether a learner ever updates it. It acts by the behaviour policy if there is one, and
/// otherwise by the policy that it evaluates or, in control, by one that tries every action.
[[nodiscard]] std::vector<bool> updated_pairs(const Experiment& experiment,
                                              const LearningGoal& goal);

/// Whether the functions below know how this variation moves the result.
[[nodiscard]] bool has_known_fixed_point(const Variation& variation);

/// The fixed points under the experiment's discount, loss and variation, to about ten digits. A
/// fault turns the task into another model, which is solved. Entries that are never updated keep
/// the values of the experiment's table, which goes by state. Without a behaviour policy, control
/// acts ε-greedily on the least fixed point itself. Throws DomainError or LimitError if they cannot
/// be found, and InputError for the Huber loss unless optimal action values are learnt.
[[nodiscard]] FixedRange fixed_range(const Experiment& experiment, const LearningGoal& goal);

/// The same for DQN, by pair and proven: exact if their size is modest, and otherwise with so many
/// digits. Without a behaviour policy, it acts uniformly.
[[nodiscard]] FixedRange dqn_fixed_range(const Experiment& experiment, long digits = 30);

}  // namespace rloracle
