#pragma once

#include "rloracle/core/enclosure.hpp"
#include "rloracle/rules/experiment.hpp"

// What A2C and PPO make of rollouts of `lookahead` steps, under the critic `table`: over the first
// `rollouts` of a fresh run or, without that, in the steady state. Each result is an expected mean
// over the steps. It is a fraction if it is rational and short, and otherwise has the digits asked.
//
// These throw InputError for a model or a policy with formulas, and LimitError past the limits in
// docs/actor-critic.md.

namespace rloracle {

struct A2cUpdate {
  /// By pair: the advantage times the score of its logit, plus the slope of the entropy bonus.
  std::vector<Enclosure> update;
  /// By state: the advantage, which is minus the gradient of half the critic's squared error.
  std::vector<Enclosure> critic_update;
  /// By state: its share of the steps.
  std::vector<Enclosure> visits;
  /// By pair: ∇J, and the update less that. Empty if, at γ = 1, J has no gradient.
  std::vector<Enclosure> gradient;
  std::vector<Enclosure> bias;
  /// Between the update and ∇J, in degrees. Empty if either cannot be told from 0.
  std::optional<Enclosure> angle;
};

/// The experiment's new policy is not read.
[[nodiscard]] A2cUpdate a2c_update(const Experiment& experiment, long digits = 30);

struct PpoUpdate {
  /// The clipped objective at the new policy, with the entropy bonus.
  Enclosure objective;
  /// By pair, in the new logits. Empty throughout a state in which a ratio on the edge of the clip
  /// gives the objective a kink.
  std::vector<std::optional<Enclosure>> gradient;
  /// By pair: π_new/π, and 1 where π is 0.
  std::vector<Rational> ratios;
  /// By pair: the advantage of the steps that take it.
  std::vector<Enclosure> advantages;
  /// By pair: the same for max(A, 0) and max(-A, 0). Empty if every ratio is inside the clip.
  std::vector<Enclosure> gains;
  std::vector<Enclosure> losses;
};

[[nodiscard]] PpoUpdate ppo_update(const Experiment& experiment, long digits = 30);

}  // namespace rloracle
