#include "rloracle/sampling/rollout_sampler.hpp"

#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/returns.hpp"
#include "rloracle/rules/rollouts.hpp"
#include "rloracle/rules/tabular_learner.hpp"
#include "rloracle/sampling/simulator.hpp"

namespace rloracle {
namespace {

constexpr std::size_t most_sampled_rollout_steps = 10'000'000;

template <class Scalar>
class RolloutSampler {
 public:
  explicit RolloutSampler(const Experiment& experiment)
      : mdp_(experiment.mdp),
        environment_(std::make_shared<const Environment>(experiment)),
        restarts_(std::make_shared<const Simulator>(Chain(), restart_distribution(experiment))),
        variation_(experiment.variation),
        time_limit_(experiment.time_limit),
        rollouts_(experiment.rollouts.value_or(1)),
        discount_(nearest(experiment.discount)),
        lambda_(nearest(experiment.lambda)),
        clip_(nearest(experiment.clip)),
        shift_(nearest(experiment.advantage_shift)),
        columns_(experiment.columns_among(mdp_->pair_count())),
        steps_(experiment.lookahead),
        taken_(experiment.lookahead) {
    for (Index state = 0; state < mdp_->state_count(); ++state) {
      critic_.push_back(nearest(experiment.entry(state)));
    }
    const std::vector<Rational> ratios = rollout_ratios(experiment);
    const EntropyBonus bonus = entropy_bonus(experiment, 64);
    for (Index pair = 0; pair < mdp_->pair_count(); ++pair) {
      pairs_.push_back({nearest(ratios[pair]), nearest(learnt_policy(experiment)[pair]),
                        nearest(bonus.slope[pair].midpoint())});
    }
  }

  void operator()(RandomStream& random, std::span<double> row) {
    update_.assign(pairs_.size(), 0);
    Position position{restarts_->draw_start(random)};
    for (std::size_t rollout = 0; rollout < rollouts_; ++rollout) {
      for (std::size_t t = 0; t < steps_.size(); ++t) collect(t, position, random);
      Step<Scalar>& last = steps_.back();
      if (variation_.has(fault::bootstrap_from_current_state["rollout-end"]) && !last.truncated)
        last.next_value = last.value;
      learn();
    }
    const auto count = static_cast<Scalar>(rollouts_ * steps_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) row[i] = update_[columns_[i]] / count;
  }

 private:
  struct Position {
    Index state;
    std::size_t age = 0;
    Scalar last_reward = 0;
    bool follows_termination = false;
    /// The episode is over, and the next step only resets the environment.
    bool resets = false;
  };
  struct PairTerms {
    Scalar ratio;
    Scalar probability;
    Scalar entropy_slope;
  };

  static Scalar nearest(const Rational& x) { return static_cast<Scalar>(to_double(x)); }

  void collect(std::size_t t, Position& position, RandomStream& random) {
    const Index state = position.state;
    taken_[t] = mdp_->find_pair(state, environment_->draw_action(state, random));
    if (position.resets) {
      position = {restarts_->draw_start(random)};
      steps_[t] = {critic_[state], 0, critic_[position.state]};
      return;
    }
    const Outcome& outcome = environment_->draw_outcome(*taken_[t], random);
    const auto reward = static_cast<Scalar>(environment_->reward(outcome));
    const bool truncated = !outcome.terminated && position.age + 1 == time_limit_;
    Position next{outcome.next_state, position.age + 1, reward};
    if (outcome.terminated || truncated) {
      const bool lingers = variation_.has(fault::autoreset_dummy_step);
      next = {.state = lingers ? outcome.next_state : restarts_->draw_start(random),
              .follows_termination = outcome.terminated,
              .resets = lingers};
    }
    steps_[t] = {
        critic_[state],
        variation_.has(fault::reward_shifted) ? position.last_reward : reward,
        critic_[bootstrapped_state(state, outcome.next_state, next.state, truncated, variation_)],
        outcome.terminated,
        truncated,
        position.follows_termination};
    position = next;
  }

  void learn() {
    const std::vector<Scalar> advantages =
        lambda_advantages<Scalar>(steps_, discount_, lambda_, variation_);
    for (std::size_t t = 0; t < steps_.size(); ++t) {
      if (!taken_[t]) continue;
      const Index taken = *taken_[t];
      const auto slope = [&](Scalar advantage) {
        return clipped_term(pairs_[taken].ratio, advantage - shift_, clip_, variation_).slope;
      };
      Scalar weight = 0;
      if (variation_.has(fault::samples_cross_paired)) {
        for (const Scalar other : advantages) weight += slope(other);
        weight /= static_cast<Scalar>(steps_.size());
      } else {
        weight = slope(advantages[t]);
      }
      for (const Index pair : mdp_->pairs(mdp_->state_of(taken))) {
        update_[pair] += weight * softmax_score(pair == taken, pairs_[pair].probability) +
                         pairs_[pair].entropy_slope;
      }
    }
  }

  const Mdp* mdp_;
  std::shared_ptr<const Environment> environment_;
  std::shared_ptr<const Simulator> restarts_;
  Variation variation_;
  std::optional<std::size_t> time_limit_;
  std::size_t rollouts_;
  Scalar discount_;
  Scalar lambda_;
  Scalar clip_;
  Scalar shift_;
  std::vector<Index> columns_;
  std::vector<Scalar> critic_;
  std::vector<PairTerms> pairs_;
  std::vector<Step<Scalar>> steps_;
  /// Empty for a reset from a state without actions.
  std::vector<std::optional<Index>> taken_;
  std::vector<Scalar> update_;
};

}  // namespace

Sampler rollout_sampler(const Experiment& experiment) {
  if (rollout_steps(experiment) > most_sampled_rollout_steps) {
    throw LimitError(fmt::format("a row may have {} steps at most; lower --n or --rollouts",
                                 most_sampled_rollout_steps));
  }
  if (experiment.coding.float32) return RolloutSampler<float>(experiment);
  return RolloutSampler<double>(experiment);
}

}  // namespace rloracle
