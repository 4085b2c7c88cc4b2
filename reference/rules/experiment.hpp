#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/policy.hpp"
#include "rloracle/rules/variation.hpp"

namespace rloracle {

/// What a one-step target reads in the state that it bootstraps from.
enum class Bootstrap {
  state_value,
  best_action,
  next_action,
  epsilon_greedy_mean,
  policy_mean,
};

/// Choices in which correct programs differ. Samplers follow them; exact moments do not.
struct Coding {
  bool float32 = false;
  /// Another algebraic form, such as (1 - a) V + a target, or a sum taken in the other order.
  bool other_form = false;
  /// Ties go to the last action, not the first.
  bool last_of_ties = false;
};

/// The settings of DQN.
struct MinibatchSettings {
  std::size_t batch_size = 4;
  /// The transitions that the ring buffer holds.
  std::size_t buffer_size = 100;
  /// The updates between two refreshes of the target copy.
  std::size_t target_every = 5;
  /// The updates before the first refresh, if that is known: at most `target_every`.
  std::optional<std::size_t> first_refresh;
  /// The share of the way to the online values that a refresh moves the copy.
  Rational polyak = 1;
  /// The δ of the Huber loss; without it the loss is squared.
  std::optional<Rational> huber_delta;
};

/// Everything that decides the distribution of an estimator's output. Samplers, exact moments and
/// replay all take one, and each reads the settings that concern it.
struct Experiment {
  /// Outlives the experiment.
  const Mdp* mdp;
  Policy policy;
  Rational discount;
  std::optional<StateDistribution> start;
  /// The states or pairs to report, in this order; all of them if empty.
  std::vector<Index> columns;
  /// A learner's initial or frozen table, or REINFORCE's baseline; all zero if empty. It goes by
  /// state or, for action values, by state * actions + action, unavailable actions included.
  std::vector<Rational> table;
  Rational step_size = fraction(1, 10);
  /// The step size is instead 1/n at the nth update of an entry.
  bool step_per_visit = false;
  /// That of an actor's logits, if it is not the critic's.
  std::optional<Rational> actor_step_size;
  std::size_t steps = 500;
  Variation variation;
  /// Episodes are truncated after this many steps.
  std::optional<std::size_t> time_limit;
  /// The n of n-step targets.
  std::size_t lookahead = 3;
  Rational lambda = fraction(4, 5);
  /// The ε of an ε-greedy policy.
  Rational exploration = fraction(3, 10);
  /// What an off-policy estimator samples from, while it evaluates `policy`.
  std::optional<Policy> behaviour;
  /// The episodes in one row, for estimators that pool or compare several.
  std::size_t group_size = 2;
  Coding coding;
  MinibatchSettings minibatches;
  /// If a run is made of rollouts of `lookahead` steps each, how many.
  std::optional<std::size_t> rollouts;
  /// Where PPO's objective is differentiated, while `policy` acts; by default at `policy`.
  std::optional<Policy> new_policy;
  /// PPO clips ratios to within this of 1.
  Rational clip = fraction(1, 5);
  /// The coefficient of the entropy bonus.
  Rational entropy;
  /// Taken from every advantage, as by centring them in a large batch.
  Rational advantage_shift;

  [[nodiscard]] Rational entry(std::size_t i) const {
    return table.empty() ? Rational(0) : table[i];
  }
  /// `columns`, or else 0 to count - 1.
  [[nodiscard]] std::vector<Index> columns_among(Index count) const;
  /// Throws InputError if there is none.
  [[nodiscard]] const StateDistribution& required_start() const;
};

/// One outcome of one action that the policy takes.
struct Arc {
  Index pair;
  Index next_state;
  /// π(a | s) p(s', r | s, a).
  Rational probability;
  Rational reward;
  bool terminated;
};

/// The Markov reward process that a policy makes of a model: each state's arcs.
using Chain = std::vector<std::vector<Arc>>;

/// States that cannot be reached from `origins` get no arcs.
[[nodiscard]] Chain chain_from(const Experiment& experiment, const std::vector<Index>& origins);

/// The states with arcs from which no path terminates.
[[nodiscard]] std::vector<Index> endless_states(const Chain& chain);

/// The chain for a sum over one episode. It ends as soon as no reward and no entry of the table
/// lies ahead, which changes no sum. With `must_end`, throws DomainError, naming the states, unless
/// it then ends with probability 1.
[[nodiscard]] Chain episode_chain(const Experiment& experiment, const std::vector<Index>& origins,
                                  bool must_end);

/// 0 if there are no values.
[[nodiscard]] Rational largest_magnitude(std::span<const Rational> values);

/// The states of positive probability.
[[nodiscard]] std::vector<Index> support(const StateDistribution& distribution);

/// Where a learner begins each episode: the start, given that it is not a terminal state.
[[nodiscard]] StateDistribution restart_distribution(const Experiment& experiment);

}  // namespace rloracle
