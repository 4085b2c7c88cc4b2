#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "rloracle/rules/experiment.hpp"

namespace rloracle {

/// What an estimator is made of. A fault concerns every estimator that has all of its parts.
using Parts = unsigned;
namespace part {
inline constexpr Parts bootstrap = 1;
/// Consecutive episodes, which a time limit may cut.
inline constexpr Parts episode_stream = 2;
inline constexpr Parts maximum = 4;
inline constexpr Parts score = 8;
/// Sums the rewards of several steps.
inline constexpr Parts lookahead = 1U << 4;
/// Bootstraps once, after n steps.
inline constexpr Parts n_steps = 1U << 5;
inline constexpr Parts trace = 1U << 6;
/// Weights by π/μ.
inline constexpr Parts ratio = 1U << 7;
/// Averages the returns that follow visits to a state.
inline constexpr Parts visits = 1U << 8;
/// Compares the episodes of a group.
inline constexpr Parts group = 1U << 9;
/// Bootstraps from the action taken next.
inline constexpr Parts next_action = 1U << 10;
/// Bootstraps from the mean under an ε-greedy policy.
inline constexpr Parts expectation = 1U << 11;
inline constexpr Parts two_tables = 1U << 12;
/// Follows the gradient of the estimate in its weights, and not that of the target.
inline constexpr Parts semi_gradient = 1U << 13;
inline constexpr Parts entropy_bonus = 1U << 15;
/// PPO's clip of the ratio.
inline constexpr Parts clip = 1U << 16;
/// Descends a loss on minibatches from a replay buffer, with a target copy.
inline constexpr Parts minibatch = 1U << 18;
/// Multiplies each of several scores by its own weight.
inline constexpr Parts weighted_scores = 1U << 20;
}  // namespace part

/// What a task may have. A fault can show only in a task that has all that it needs.
using Traits = unsigned;
namespace trait {
inline constexpr Traits termination = 1;
inline constexpr Traits continuation = 2;
inline constexpr Traits positive_discount = 4;
inline constexpr Traits time_limit = 8;
/// A step that goes on in another state.
inline constexpr Traits movement = 16;
/// A step that goes on in a state with several actions.
inline constexpr Traits choice = 32;
/// A step that goes on in a state that lacks an action, which the table has an entry for.
inline constexpr Traits masked_entry = 64;
}  // namespace trait

/// A known way to get a rule wrong. Its one declaration yields the mutant, the
/// faulty moments and the faulty replay.
struct Fault {
  std::string_view name;
  Parts parts = 0;
  /// It does not concern an estimator that has one of these.
  Parts unless = 0;
  Traits needs = 0;
  /// A legitimate choice, which is wrong only if it was not declared.
  bool convention = false;
  /// One sentence on what to change.
  std::string_view remedy;
  /// What a log must hold for the fault to show.
  std::string_view exposed_by;
  /// Changes the rules. The one fault without it changes the discount instead.
  void (*vary)(Variation&) = nullptr;
  /// Another form that the same fault takes.
  void (*vary_otherwise)(Variation&) = nullptr;
  void (*vary_thirdly)(Variation&) = nullptr;
  /// A form that it takes only in a run of rollouts.
  void (*vary_in_rollouts)(Variation&) = nullptr;
  /// Where there are several forms: what follows the name and a colon, to choose each.
  std::array<std::string_view, 3> form_names;
};

/// The declarations, each in the file of its name.
[[nodiscard]] std::span<const Fault> learner_faults();
[[nodiscard]] std::span<const Fault> episode_faults();

/// ~Parts{0} gives every fault.
[[nodiscard]] std::vector<const Fault*> faults_of(Parts parts);

/// Throws InputError, listing the names, unless it is one of faults_of(parts).
[[nodiscard]] const Fault& fault_named(std::string_view name, Parts parts);

/// The forms that the fault takes in this experiment. The first is the mutant that `sample` runs.
[[nodiscard]] std::vector<Experiment> with_fault(const Experiment& experiment, const Fault& fault);

/// The form that NAME or NAME:FORM stands for. Throws InputError, listing the choices, if none
/// does.
[[nodiscard]] Experiment with_named_fault(const Experiment& experiment, std::string_view name,
                                          Parts parts);

}  // namespace rloracle
