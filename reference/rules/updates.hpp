#pragma once

#include <cstddef>

#include "rloracle/rules/variation.hpp"

// Equation numbers are those of Sutton and Barto, Reinforcement Learning, 2nd edition.

namespace rloracle::fault {
inline constexpr Fault terminal_bootstrapped{
    .name = "terminal-bootstrapped",
    .parts = part::bootstrap,
    .needs = trait::termination | trait::positive_discount,
    .remedy = "On a terminated step, make the target the reward alone.",
    .exposed_by = "a terminated step into a state whose entries are not zero"};
inline constexpr Fault truncation_as_termination{
    .name = "truncation-as-termination",
    .parts = part::streamed_bootstrap,
    .needs = trait::bootstrapping | trait::time_limit,
    .convention = true,
    .remedy = "Bootstrap from the next state when a time limit cuts the episode.",
    .exposed_by = "a truncated step into a state whose entries are not zero",
    .forms = {{.decides = "time limit"}}};
inline constexpr Fault bootstrap_from_reset_observation{
    .name = "bootstrap-from-reset-observation",
    .parts = part::streamed_bootstrap,
    .needs = trait::bootstrapping | trait::time_limit | trait::movement,
    .remedy = "At a time limit, bootstrap from the last state, read before the reset.",
    .exposed_by = "a truncated step into a state other than the next episode's first",
    .forms = {{.decides = "time limit"}}};
inline constexpr Fault bootstrap_from_current_state{
    .name = "bootstrap-from-current-state",
    .parts = part::streamed_bootstrap,
    .needs = trait::bootstrapping | trait::time_limit | trait::movement,
    .remedy = "At a time limit, bootstrap from the state that the step led to.",
    .exposed_by = "a truncated step that changes the state",
    .forms = {{.name = "time-limit", .decides = "time limit"},
              {.name = "rollout-end", .only_in = place::rollouts}}};
inline constexpr Fault done_flag_off_by_one{
    .name = "done-flag-off-by-one",
    .parts = part::streamed_bootstrap,
    .unless = part::minibatch,
    .needs = trait::bootstrapping | trait::termination,
    .remedy = "Mask each step with its own termination flag, not a neighbouring step's.",
    .exposed_by = "a terminated step with another step after it"};
}  // namespace rloracle::fault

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

template <class Scalar>
[[nodiscard]] inline bool seems_terminated(const Step<Scalar>& step, const Variation& variation) {
  return variation.has(fault::done_flag_off_by_one) ? step.follows_termination : step.terminated;
}

/// Termination ends the sum; a time limit does not.
template <class Scalar>
[[nodiscard]] inline bool bootstraps(const Step<Scalar>& step, const Variation& variation) {
  if (step.truncated && !step.terminated && variation.has(fault::truncation_as_termination)) {
    return false;
  }
  return variation.has(fault::terminal_bootstrapped) || !seems_terminated(step, variation);
}

/// Eq. 3.9.
template <class Scalar>
[[nodiscard]] Scalar discounted_return(const Scalar& reward, const Scalar& later_return,
                                       const Scalar& discount) {
  return reward + discount * later_return;
}

/// What eq. 6.2 moves the estimate towards.
template <class Scalar>
[[nodiscard]] inline Scalar td_target(const Step<Scalar>& step, const Scalar& discount,
                                      const Variation& variation = no_variation) {
  if (!bootstraps(step, variation)) return step.reward;
  return discounted_return(step.reward, step.next_value, discount);
}

/// Eq. 6.5.
template <class Scalar>
[[nodiscard]] inline Scalar td_error(const Step<Scalar>& step, const Scalar& discount,
                                     const Variation& variation = no_variation) {
  return td_target(step, discount, variation) - step.value;
}

/// The entry's new value: eqs. 6.2, 6.7 and 6.8, which differ only in `next_value`.
template <class Scalar>
[[nodiscard]] inline Scalar td_update(const Step<Scalar>& step, const Scalar& discount,
                                      const Scalar& step_size,
                                      const Variation& variation = no_variation) {
  return step.value + step_size * td_error(step, discount, variation);
}

/// The state whose value a step's target reads, given where the next step begins.
template <class State>
[[nodiscard]] inline State bootstrapped_state(State state, State next_state, State resumed,
                                              bool truncated, const Variation& variation) {
  if (truncated && variation.has(fault::bootstrap_from_reset_observation)) return resumed;
  return truncated && variation.has(fault::bootstrap_from_current_state["time-limit"]) ? state
                                                                                       : next_state;
}

/// Whether the target of a step that a time limit cut reads anything but the next state.
[[nodiscard]] inline bool mistakes_time_limit(const Variation& variation) {
  return variation.has(fault::truncation_as_termination, fault::bootstrap_from_reset_observation,
                       fault::bootstrap_from_current_state["time-limit"]);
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

[[nodiscard]] inline Faults target_faults() {
  return {&fault::terminal_bootstrapped, &fault::truncation_as_termination,
          &fault::bootstrap_from_reset_observation, &fault::bootstrap_from_current_state,
          &fault::done_flag_off_by_one};
}

}  // namespace rloracle
