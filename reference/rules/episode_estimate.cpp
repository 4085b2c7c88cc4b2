// Equation numbers are those of Sutton and Barto, Reinforcement Learning, 2nd edition.

#include "rloracle/rules/episode_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/baselines.hpp"
#include "rloracle/rules/returns.hpp"

namespace rloracle {
namespace {

template <class Scalar>
Scalar nearest_scalar(const Rational& x) {
  if constexpr (std::is_floating_point_v<Scalar>) {
    return static_cast<Scalar>(to_double(x));
  } else {
    return x;
  }
}

template <class Scalar>
Scalar count_as(std::size_t count) {
  return static_cast<Scalar>(count);
}

template <class Scalar>
Scalar reward_seen(const Episode<Scalar>& episode, std::size_t t, bool shifted) {
  if (!shifted) return episode.stream[t].reward;
  return t == 0 || episode.stream[t - 1].ends() ? Scalar(0) : episode.stream[t - 1].reward;
}

/// 1 / the sample deviation, or 0 if the returns are equal. In floating point, returns that only
/// rounding at the size of `unit` sets apart count as equal.
template <class Scalar>
Scalar inverse_deviation(std::span<const Scalar> returns, const Scalar& unit) {
  if (returns.size() < 2) return Scalar(0);
  const Scalar variance = squared_deviations(returns) / count_as<Scalar>(returns.size() - 1);
  if constexpr (std::is_floating_point_v<Scalar>) {
    const Scalar noise =
        16 * std::numeric_limits<Scalar>::epsilon() * (std::abs(mean_of(returns)) + unit);
    return std::sqrt(variance) > noise ? 1 / std::sqrt(variance) : 0;
  } else {
    if (variance == 0) return Scalar(0);
    const long bits = deviation_bits + 2 + std::max(0L, magnitude_bits(variance));
    return Rational(sqrt(round_down(power(4, bits) / variance))) / power(2, bits);
  }
}

}  // namespace

template <class Scalar>
EpisodeEstimate<Scalar>::EpisodeEstimate(EpisodeRule rule, const Experiment& experiment)
    : rule_(rule),
      mdp_(experiment.mdp),
      variation_(experiment.variation),
      other_form_(experiment.coding.other_form),
      lookahead_(experiment.lookahead),
      discount_(nearest_scalar<Scalar>(experiment.discount)),
      lambda_(nearest_scalar<Scalar>(experiment.lambda)),
      largest_reward_(nearest_scalar<Scalar>(largest_magnitude(mdp_->rewards().values()))),
      columns_(episode_columns(rule, experiment)),
      result_(width()) {
  if (rule == EpisodeRule::every_visit) variation_.add(fault::every_visit_mc);
  if (rule == EpisodeRule::group_mean) variation_.add(fault::data_dependent_scaling["own-return"]);
  if (is_off_policy(rule)) {
    for (const Rational& ratio : importance_ratios(experiment)) {
      ratios_.push_back(nearest_scalar<Scalar>(ratio));
    }
  }
  if (begins_at_each_state(rule)) return;
  for (Index state = 0; state < mdp_->state_count(); ++state) {
    table_.push_back(nearest_scalar<Scalar>(experiment.entry(state)));
  }
  by_state_.resize(mdp_->state_count());
  by_pair_.resize(mdp_->pair_count());
  if (!is_gradient(rule)) return;
  for (const Index pair : columns_) {
    chances_.push_back(nearest_scalar<Scalar>(experiment.policy[pair]));
  }
}

template <class Scalar>
void EpisodeEstimate<Scalar>::fill_columns(std::span<const Episode<Scalar>> group) {
  std::ranges::fill(by_state_, Scalar(0));
  std::ranges::fill(by_pair_, Scalar(0));
  if (compares_group(rule_)) {
    find_advantages(group);
    for (std::size_t i = 0; i < group.size(); ++i) {
      terms_.assign(group[i].length, advantages_[i] / count_as<Scalar>(group.size()));
      add_terms(group[i]);
    }
  } else if (is_gradient(rule_)) {
    policy_gradient(group[0]);
  } else if (rule_ == EpisodeRule::first_visit || rule_ == EpisodeRule::every_visit) {
    monte_carlo(group[0]);
  } else {
    find_errors(group[0]);
    add_terms(group[0]);
  }

  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!is_gradient(rule_)) {
      result_[i] = by_state_[columns_[i]];
      continue;
    }
    const Scalar& taken = by_pair_[columns_[i]];
    const Scalar others = by_state_[mdp_->state_of(columns_[i])] - taken;
    result_[i] =
        taken * softmax_score(true, chances_[i]) + others * softmax_score(false, chances_[i]);
  }
}

template <class Scalar>
void EpisodeEstimate<Scalar>::read_steps(const Episode<Scalar>& episode) {
  steps_.resize(episode.stream.size());
  const bool shifted = variation_.has(fault::reward_shifted);
  bool follows_termination = episode.follows_termination;
  for (std::size_t t = 0; t < episode.stream.size(); ++t) {
    const EpisodeStep<Scalar>& step = episode.stream[t];
    const Index resumed =
        t + 1 < episode.stream.size() ? episode.stream[t + 1].state : step.next_state;
    const Index next =
        bootstrapped_state(step.state, step.next_state, resumed, step.truncated, variation_);
    steps_[t] = {table_[step.state], reward_seen(episode, t, shifted),
                 table_[next],       step.terminated,
                 step.truncated,     follows_termination};
    follows_termination = step.terminated;
  }
}

/// G_t for each step: eq. 3.9. A time limit ends the sum, with no bootstrap.
template <class Scalar>
void EpisodeEstimate<Scalar>::find_returns(const Episode<Scalar>& episode) {
  if (terms_.size() < episode.stream.size()) terms_.resize(episode.stream.size());
  const bool shifted = variation_.has(fault::reward_shifted);
  const Scalar discount = discount_;
  Scalar later(0);
  for (std::size_t t = episode.stream.size(); t-- > 0;) {
    const EpisodeStep<Scalar>& step = episode.stream[t];
    const Step<int> flags{.terminated = step.terminated, .truncated = step.truncated};
    if (step.ends() && cuts<fault::return_crosses_episode>(flags, variation_)) later = 0;
    terms_[t] = later = discounted_return(reward_seen(episode, t, shifted), later, discount);
  }
}

template <class Scalar>
Scalar EpisodeEstimate<Scalar>::whole_return(const Episode<Scalar>& episode) {
  Scalar sum(0);
  if (episode.stream.size() > episode.length || variation_.has(fault::reward_shifted))
      [[unlikely]] {
    find_returns(episode);
    if (episode.length > 0) sum = terms_[0];
  } else if (other_form_) [[unlikely]] {
    Scalar weight(1);
    for (std::size_t t = 0; t < episode.length; ++t, weight *= discount_) {
      sum += weight * episode.stream[t].reward;  // eq. 3.8
    }
  } else {
    for (std::size_t t = episode.length; t-- > 0;) {
      sum = discounted_return(episode.stream[t].reward, sum, discount_);
    }
  }
  return sum;
}

/// Eqs. 5.5 and 5.6.
template <class Scalar>
Scalar EpisodeEstimate<Scalar>::importance_sampling(std::span<const Episode<Scalar>> group) {
  Scalar sum(0);
  Scalar weights(0);
  for (const Episode<Scalar>& episode : group) {
    Scalar weight(1);
    for (std::size_t t = 0; t < episode.length; ++t) weight *= ratios_[episode.stream[t].pair];
    sum += weight * whole_return(episode);
    weights += weight;
  }
  if (rule_ == EpisodeRule::ordinary_is) return sum / count_as<Scalar>(group.size());
  return weights == 0 ? Scalar(0) : sum / weights;
}

/// Section 5.1, after one episode.
template <class Scalar>
void EpisodeEstimate<Scalar>::monte_carlo(const Episode<Scalar>& episode) {
  find_returns(episode);
  visits_.assign(by_state_.size(), 0);
  for (std::size_t t = 0; t < episode.length; ++t) {
    const Index state = episode.stream[t].state;
    if (visits_[state] > 0 && !variation_.has(fault::every_visit_mc)) continue;
    const auto count = count_as<Scalar>(++visits_[state]);
    Scalar& mean = by_state_[state];
    mean =
        other_form_ ? mean + (terms_[t] - mean) / count : (mean * (count - 1) + terms_[t]) / count;
  }
}

/// Each step's target minus its value.
template <class Scalar>
void EpisodeEstimate<Scalar>::find_errors(const Episode<Scalar>& episode) {
  read_steps(episode);
  const std::span<const Step<Scalar>> steps = steps_;
  if (rule_ == EpisodeRule::lambda_return) {
    terms_ = lambda_advantages(steps, discount_, lambda_, variation_);
    return;
  }
  const std::size_t n = rule_ == EpisodeRule::n_step ? lookahead_ : 1;
  terms_.resize(episode.length);
  for (std::size_t t = 0; t < episode.length; ++t) {
    terms_[t] = n_step_return(steps.subspan(t), n, discount_, variation_) - steps[t].value;
  }
}

/// Sections 13.4 and 13.5.
template <class Scalar>
void EpisodeEstimate<Scalar>::policy_gradient(const Episode<Scalar>& episode) {
  if (episode.length == 0) return;
  const bool has_critic = rule_ == EpisodeRule::actor_critic;
  has_critic ? find_errors(episode) : find_returns(episode);
  const bool whole = variation_.has(fault::whole_episode_return);
  const Scalar first = terms_[0];
  const Scalar factor = whole ? Scalar(1) : step_weight(discount_, variation_);
  Scalar weight(1);
  for (std::size_t t = 0; t < episode.length; ++t, weight *= factor) {
    const Scalar& own = whole ? first : terms_[t];
    terms_[t] = weight * (has_critic ? own : own - table_[episode.stream[t].state]);
  }
  if (variation_.has(fault::samples_cross_paired)) {
    terms_.assign(episode.length, total_of<Scalar>(std::span(terms_).first(episode.length)));
  }
  add_terms(episode);
}

/// Each episode's return minus the mean return of the others, or of all.
template <class Scalar>
void EpisodeEstimate<Scalar>::find_advantages(std::span<const Episode<Scalar>> group) {
  const std::size_t k = group.size();
  advantages_.clear();
  for (const Episode<Scalar>& episode : group) advantages_.push_back(whole_return(episode));
  const auto total = total_of<Scalar>(advantages_);
  Scalar scale(1);
  if (variation_.has(fault::data_dependent_scaling["deviation"])) {
    scale = inverse_deviation<Scalar>(advantages_, largest_reward_);
  }
  if (k == 1 && variation_.has(fault::one_sample_batch["nan"])) {
    if constexpr (std::is_floating_point_v<Scalar>) {
      scale = std::numeric_limits<Scalar>::quiet_NaN();
    } else {
      throw DomainError("the deviation of one return is not a number");
    }
  }
  const bool swapped = k == 1 && variation_.has(fault::one_sample_batch["other-baseline"]);
  for (std::size_t i = 0; i < k && group[i].length > 0; ++i) {
    Scalar& advantage = advantages_[i];
    const auto length = count_as<Scalar>(group[i].length);
    if (variation_.has(fault::reduced_over_wrong_axis)) {
      find_returns(group[i]);
      advantage -= total_of<Scalar>(std::span(terms_).first(group[i].length)) / length;
    } else {
      advantage =
          group_advantage(advantage, total, k,
                          variation_.has(fault::data_dependent_scaling["own-return"]) != swapped);
    }
    advantage *= scale;
    if (variation_.has(fault::data_dependent_scaling["length"])) advantage /= length;
  }
  if (variation_.has(fault::samples_cross_paired)) {
    advantages_.assign(k, total_of<Scalar>(advantages_) / count_as<Scalar>(k));
  }
}

template <class Scalar>
void EpisodeEstimate<Scalar>::add_terms(const Episode<Scalar>& episode) {
  for (std::size_t i = 0; i < episode.length; ++i) {
    const std::size_t t = other_form_ ? episode.length - 1 - i : i;
    by_state_[episode.stream[t].state] += terms_[t];
    by_pair_[episode.stream[t].pair] += terms_[t];
  }
}

template class EpisodeEstimate<float>;
template class EpisodeEstimate<double>;
template class EpisodeEstimate<Rational>;

Faults episode_faults() {
  return {
      &fault::reward_shifted,       &fault::ratio_inverted,       &fault::gamma_t_dropped,
      &fault::whole_episode_return, &fault::every_visit_mc,       &fault::data_dependent_scaling,
      &fault::one_sample_batch,     &fault::samples_cross_paired, &fault::reduced_over_wrong_axis};
}

}  // namespace rloracle
