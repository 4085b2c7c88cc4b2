#pragma once

#include <span>
#include <vector>

#include "rloracle/rules/experiment.hpp"
#include "rloracle/rules/returns.hpp"

// What the estimators that are made from whole episodes read. docs/episodes.md defines their rows.

namespace rloracle::fault {
inline constexpr Fault reward_shifted{
    .name = "reward-shifted",
    .parts = part::lookahead,
    .remedy = "Give each step the reward that its own action produced, not the one before.",
    .exposed_by = "two consecutive steps with different rewards"};
inline constexpr Fault ratio_inverted{
    .name = "ratio-inverted",
    .parts = part::ratio,
    .remedy = "Divide the target policy's probability by the behaviour policy's.",
    .exposed_by = "an action to which the two policies give different probabilities"};
inline constexpr Fault gamma_t_dropped{.name = "gamma-t-dropped",
                                       .parts = part::score,
                                       .needs = trait::continuation,
                                       .convention = true,
                                       .remedy = "Weight the term of step t by gamma^t.",
                                       .exposed_by = "a choice after the first step"};
inline constexpr Fault whole_episode_return{
    .name = "whole-episode-return",
    .parts = part::score | part::lookahead,
    .needs = trait::continuation,
    .convention = true,
    .remedy = "Weight each score by the rewards that follow it, which keeps the mean.",
    .exposed_by = "a reward before a later choice"};
inline constexpr Fault every_visit_mc{
    .name = "every-visit-mc",
    .parts = part::visits,
    .needs = trait::continuation,
    .convention = true,
    .remedy = "Count only the return that follows the first visit to a state.",
    .exposed_by = "a state that recurs in an episode"};
inline constexpr Fault data_dependent_scaling{
    .name = "data-dependent-scaling",
    .parts = part::group,
    .convention = true,
    .remedy = "Subtract the mean of the other returns, and divide by nothing that was sampled.",
    .exposed_by = "a group whose episodes differ in return and in length",
    .forms = {{"deviation"}, {"length"}, {.name = "own-return", .decides = "baseline"}}};
inline constexpr Fault one_sample_batch{
    .name = "one-sample-batch",
    .parts = part::group,
    .remedy =
        "In a group of one, take the mean of no other returns as 0, and its own mean as "
        "the return.",
    .exposed_by = "a group of one episode",
    .forms = {{"other-baseline"}, {"nan"}}};
inline constexpr Fault samples_cross_paired{
    .name = "samples-cross-paired",
    .parts = part::weighted_scores,
    .remedy = "Give scores and weights the same shape, so that each meets only its own.",
    .exposed_by = "two samples that differ in both score and weight"};
inline constexpr Fault reduced_over_wrong_axis{
    .name = "reduced-over-wrong-axis",
    .parts = part::group,
    .remedy = "Work along the right axis: returns along time, baselines over the samples.",
    .exposed_by = "a group whose episodes differ in return"};
}  // namespace rloracle::fault

namespace rloracle {

enum class EpisodeRule {
  // Each state's column has episodes of its own, which begin there.
  plain_return,
  ordinary_is,
  weighted_is,
  // By state, from the start.
  first_visit,
  every_visit,
  n_step,
  lambda_return,
  // By pair, from the start.
  reinforce,
  actor_critic,
  leave_one_out,
  group_mean,
};

[[nodiscard]] constexpr bool begins_at_each_state(EpisodeRule rule) {
  return rule <= EpisodeRule::weighted_is;
}
[[nodiscard]] constexpr bool is_gradient(EpisodeRule rule) {
  return rule >= EpisodeRule::reinforce;
}
[[nodiscard]] constexpr bool is_off_policy(EpisodeRule rule) {
  return rule == EpisodeRule::ordinary_is || rule == EpisodeRule::weighted_is;
}
[[nodiscard]] constexpr bool compares_group(EpisodeRule rule) {
  return rule >= EpisodeRule::leave_one_out;
}

template <class Scalar>
struct EpisodeStep {
  Scalar reward;
  Index state;
  Index pair;
  Index next_state;
  bool terminated;
  /// Never together with `terminated`.
  bool truncated;

  [[nodiscard]] bool ends() const { return terminated || truncated; }
};

template <class Scalar>
struct Episode {
  /// Its own steps, and then those of later episodes, which only faulty code reads.
  std::span<const EpisodeStep<Scalar>> stream;
  /// 0 if it begins in a terminal state.
  std::size_t length = 0;
  bool follows_termination = false;
};

/// The w in REINFORCE's Σ w^t (G_t - b(S_t)) ∇log π(A_t | S_t). Section 13.4.
template <class Scalar>
[[nodiscard]] Scalar step_weight(const Scalar& discount, const Variation& variation) {
  return variation.has(fault::gamma_t_dropped) ? Scalar(1) : discount;
}

/// The states or pairs that the experiment reports.
[[nodiscard]] std::vector<Index> episode_columns(EpisodeRule rule, const Experiment& experiment);

/// The episodes behind one estimate. All of them begin in the same state.
[[nodiscard]] std::size_t episodes_per_estimate(EpisodeRule rule, const Experiment& experiment);

/// The states that those episodes can begin in.
[[nodiscard]] std::vector<Index> episode_origins(EpisodeRule rule, const Experiment& experiment);

/// What chooses the actions: off policy the behaviour, by default uniform. Throws DomainError if it
/// never takes an action that the target policy takes.
[[nodiscard]] Policy acting_policy(EpisodeRule rule, const Experiment& experiment);

/// By pair: π/μ, and 0 where μ is. Throws LimitError if the variation inverts a ratio of 0.
[[nodiscard]] std::vector<Rational> importance_ratios(const Experiment& experiment);

/// The f such that step t counts with about f^t; 1 if the estimate needs the whole episode.
[[nodiscard]] Rational fading(EpisodeRule rule, const Experiment& experiment);

/// Whether the variation makes an estimate read the episodes that follow its own.
[[nodiscard]] bool reads_later_episodes(const Variation& variation);

/// The chain that episodes are drawn from. Where no estimate would change, it ends once no reward
/// lies ahead. Throws DomainError if the estimate needs an end that may never come.
[[nodiscard]] Chain played_chain(EpisodeRule rule, const Experiment& experiment);

}  // namespace rloracle
