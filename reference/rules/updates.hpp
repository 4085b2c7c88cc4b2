#pragma once

#include <cstddef>

#include "rloracle/rules/variation.hpp"

// Equation numbers are those of Sutton and Barto, Reinforcement Learning, 2nd edition.
namespace rloracle {

/// One transition as a one-step rule sees it.
template <class Scalar>
struct Step {
  Scalar value;
  Scalar reward;
  Scalar next_value;
  bool terminated = false;
  bool truncated = false;
  bool follows_termination = false;
};

/// Termination ends the sum; a time limit does not.
template <class Scalar>
[[nodiscard]] bool bootstraps(const Step<Scalar>& step, const Variation& variation) {
  if (step.truncated && !step.terminated && variation.at_time_limit == AtTimeLimit::nowhere) {
    return false;
  }
  if (variation.ignores_termination) return true;
  return !(variation.uses_previous_termination ? step.follows_termination : step.terminated);
}

/// Eq. 3.9.
template <class Scalar>
[[nodiscard]] Scalar discounted_return(const Scalar& reward, const Scalar& later_return,
                                       const Scalar& discount) {
  return reward + discount * later_return;
}

/// What eq. 6.2 moves the estimate towards.
template <class Scalar>
[[nodiscard]] Scalar td_target(const Step<Scalar>& step, const Scalar& discount,
                               const Variation& variation = {}) {
  if (!bootstraps(step, variation)) return step.reward;
  return discounted_return(step.reward, step.next_value, discount);
}

/// Eq. 6.5.
template <class Scalar>
[[nodiscard]] Scalar td_error(const Step<Scalar>& step, const Scalar& discount,
                              const Variation& variation = {}) {
  return td_target(step, discount, variation) - step.value;
}

/// The entry's new value: eqs. 6.2, 6.7 and 6.8, which differ only in `next_value`.
template <class Scalar>
[[nodiscard]] Scalar td_update(const Step<Scalar>& step, const Scalar& discount,
                               const Scalar& step_size, const Variation& variation = {}) {
  return step.value + step_size * td_error(step, discount, variation);
}

/// The state whose value a step's target reads, given where the next step begins.
template <class State>
[[nodiscard]] constexpr State bootstrapped_state(State state, State next_state, State resumed,
                                                 bool truncated, const Variation& variation) {
  if (truncated && variation.at_time_limit == AtTimeLimit::reset_state) return resumed;
  return truncated && variation.at_time_limit == AtTimeLimit::current_state ? state : next_state;
}

/// The chance that an ε-greedy policy gives each action but the greedy one.
template <class Scalar>
[[nodiscard]] Scalar explored_share(const Scalar& epsilon, std::size_t actions,
                                    const Variation& variation) {
  return epsilon /
         Scalar(variation.explores_among_others_only && actions > 1 ? actions - 1 : actions);
}

/// ∂ log π(a | s) / ∂θ(s, b) for a softmax, given whether a = b and π(b | s). Eq. 13.9.
template <class Scalar>
[[nodiscard]] Scalar softmax_score(bool taken, const Scalar& probability) {
  return Scalar(taken ? 1 : 0) - probability;
}

/// Eqs. 13.8, 13.11 and 13.14, whose weights are G, G - b and the TD error.
template <class Scalar>
[[nodiscard]] Scalar logit_change(const Scalar& weight, const Scalar& score,
                                  const Scalar& step_size) {
  return step_size * weight * score;
}

/// The w in REINFORCE's Σ w^t (G_t - b(S_t)) ∇log π(A_t | S_t). Section 13.4.
template <class Scalar>
[[nodiscard]] Scalar step_weight(const Scalar& discount, const Variation& variation) {
  return variation.drops_step_discount ? Scalar(1) : discount;
}

}  // namespace rloracle
