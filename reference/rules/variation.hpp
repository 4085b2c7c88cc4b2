#pragma once

namespace rloracle {

/// What a one-step target reads in the state that it bootstraps from.
enum class Bootstrap {
  state_value,
  best_action,
  next_action,
  epsilon_greedy_mean,
  policy_mean,
};

/// Where the target of a step that a time limit cut bootstraps from.
enum class AtTimeLimit { next_state, nowhere, reset_state, current_state };

/// The ends of episodes that a sum or a trace runs past.
enum class RunsPast { no_end, truncation, any_end };

/// What weights the value that an m-step target bootstraps from.
enum class BootstrapWeight { discount_to_the_steps, discount, one };

/// What a sample's advantage is divided by.
enum class AdvantageScale { none, group_deviation, episode_length };

/// The advantage in a group of one: what the rule states, what the other baseline would give, NaN.
enum class LoneSample { as_stated, as_other_baseline, not_a_number };

/// The values that DQN's targets read.
enum class TargetCopy { lagged, online, never_refreshed };

/// How an implementation departs from the textbook's rules. The default departs in nothing.
struct Variation {
  // at the ends of episodes
  bool ignores_termination = false;
  bool uses_previous_termination = false;
  AtTimeLimit at_time_limit = AtTimeLimit::next_state;
  bool learns_from_reset_step = false;
  RunsPast returns_run_past = RunsPast::no_end;
  RunsPast traces_run_past = RunsPast::no_end;

  // in returns
  BootstrapWeight bootstrap_weight = BootstrapWeight::discount_to_the_steps;
  bool uses_previous_reward = false;
  bool counts_every_visit = false;
  bool inverts_ratio = false;

  // in learners of action values
  bool next_action_for_best = false;
  bool maximises_over_all_actions = false;
  bool redraws_next_action = false;
  bool selects_with_evaluating_table = false;
  bool explores_among_others_only = false;
  bool cuts_trace_on_own_action = false;
  bool applies_ratio_twice = false;

  // in learners of weights
  bool differentiates_target = false;

  // in learners from minibatches
  TargetCopy target_copy = TargetCopy::lagged;
  bool sums_loss = false;
  bool halves_squared_loss = false;
  bool divides_huber_loss_by_delta = false;

  // in policy gradients
  bool actor_loss_moves_critic = false;
  bool drops_step_discount = false;
  bool uses_whole_return = false;
  bool baseline_includes_own_return = false;
  AdvantageScale advantage_scale = AdvantageScale::none;
  bool pairs_samples_crosswise = false;
  bool centres_along_time = false;
  LoneSample lone_sample = LoneSample::as_stated;

  // in rollouts
  bool ends_rollout_on_current_state = false;
  bool penalises_entropy = false;
  bool takes_minimum_of_ratios = false;

  friend bool operator==(const Variation&, const Variation&) = default;
};

}  // namespace rloracle
