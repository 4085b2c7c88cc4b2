#pragma once

#include "rloracle/core/enclosure.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/rules/losses.hpp"

// What A2C and PPO make of one step of a rollout. docs/actor-critic.md defines their rows. A2C's
// update is PPO's at the policy that acts, so both have these rules.

namespace rloracle::fault {
inline constexpr Fault entropy_sign{
    .name = "entropy-sign",
    .parts = part::entropy_bonus,
    .remedy = "The entropy is minus the sum of p log p, and a loss subtracts it.",
    .exposed_by = "a positive entropy coefficient"};
inline constexpr Fault ppo_min_before_advantage{
    .name = "ppo-min-before-advantage",
    .parts = part::clip,
    .remedy = "Multiply both ratios by the advantage, and then take the minimum.",
    .exposed_by = "a negative advantage with a ratio outside the band"};
}  // namespace rloracle::fault

namespace rloracle {

/// One sample's clipped objective, and its derivative in the log of the new probability.
template <class Scalar>
[[nodiscard]] inline Sloped<Scalar> clipped_term(const Scalar& ratio, const Scalar& advantage,
                                                 const Scalar& clip, const Variation& variation) {
  const Scalar one(1);
  const Scalar seen = variation.has(fault::ratio_inverted) ? one / ratio : ratio;
  const bool late = variation.has(fault::ppo_min_before_advantage);
  const Sloped<Scalar> term = ppo_objective(seen, late ? one : advantage, one - clip, one + clip);
  const Scalar& factor = late ? advantage : one;
  return {factor * term.value,
          factor * term.slope * (variation.has(fault::ratio_inverted) ? -seen : seen)};
}

/// The policy whose logits the update is in.
[[nodiscard]] inline const Policy& learnt_policy(const Experiment& experiment) {
  return experiment.new_policy ? *experiment.new_policy : experiment.policy;
}

[[nodiscard]] inline std::size_t rollout_steps(const Experiment& experiment) {
  return experiment.lookahead * experiment.rollouts.value_or(1);
}

/// By pair: π_new/π, and 1 where π is 0. Throws LimitError if the variation inverts a ratio of 0.
[[nodiscard]] std::vector<Rational> rollout_ratios(const Experiment& experiment);

/// What the entropy bonus adds for one step in a state, within about 2^-bits.
struct EntropyBonus {
  /// By state.
  std::vector<Enclosure> value;
  /// By pair, in its logit.
  std::vector<Enclosure> slope;
};
[[nodiscard]] EntropyBonus entropy_bonus(const Experiment& experiment, long bits);

[[nodiscard]] inline Faults rollout_faults() {
  return {&fault::entropy_sign, &fault::ppo_min_before_advantage};
}

}  // namespace rloracle
