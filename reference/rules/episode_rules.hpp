#pragma once

#include <span>
#include <vector>

#include "rloracle/rules/experiment.hpp"
#include "rloracle/rules/updates.hpp"

// What the estimators that are made from whole episodes read. docs/episodes.md defines their rows.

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
