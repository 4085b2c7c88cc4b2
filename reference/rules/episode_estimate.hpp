#pragma once

#include "rloracle/rules/episode_rules.hpp"

namespace rloracle {

/// Exact arithmetic takes a group's 1/deviation to a relative 2^-this.
inline constexpr long deviation_bits = 160;

/// An estimator as a function of its episodes, in float, double or Rational. The sampler, the
/// enumerated moments and the expectation check all call it. It keeps working memory, so each
/// thread needs its own copy.
template <class Scalar>
class EpisodeEstimate {
 public:
  EpisodeEstimate(EpisodeRule rule, const Experiment& experiment);

  /// 1 if each state has episodes of its own, and otherwise the number of columns.
  [[nodiscard]] std::size_t width() const {
    return begins_at_each_state(rule_) ? 1 : columns_.size();
  }

  /// `group` holds episodes_per_estimate() episodes. The result is valid until the next call.
  /// Throws DomainError where a Rational would be NaN.
  std::span<const Scalar> operator()(std::span<const Episode<Scalar>> group) {
    if (!begins_at_each_state(rule_)) {
      fill_columns(group);
    } else {
      result_[0] = is_off_policy(rule_) ? importance_sampling(group) : whole_return(group[0]);
    }
    return result_;
  }

 private:
  void fill_columns(std::span<const Episode<Scalar>> group);
  void read_steps(const Episode<Scalar>& episode);
  void find_returns(const Episode<Scalar>& episode);
  Scalar whole_return(const Episode<Scalar>& episode);
  Scalar importance_sampling(std::span<const Episode<Scalar>> group);
  void monte_carlo(const Episode<Scalar>& episode);
  void find_errors(const Episode<Scalar>& episode);
  void policy_gradient(const Episode<Scalar>& episode);
  void find_advantages(std::span<const Episode<Scalar>> group);
  void add_terms(const Episode<Scalar>& episode);

  EpisodeRule rule_;
  const Mdp* mdp_;
  Variation variation_;
  bool other_form_;
  std::size_t lookahead_;
  Scalar discount_;
  Scalar lambda_;
  Scalar largest_reward_;
  std::vector<Index> columns_;
  /// By state, by pair and by column.
  std::vector<Scalar> table_;
  std::vector<Scalar> ratios_;
  std::vector<Scalar> chances_;

  std::vector<Step<Scalar>> steps_;
  /// By step: its return, its error or the weight of its score.
  std::vector<Scalar> terms_;
  std::vector<Scalar> advantages_;
  std::vector<Scalar> by_state_;
  std::vector<Scalar> by_pair_;
  std::vector<int> visits_;
  std::vector<Scalar> result_;
};

extern template class EpisodeEstimate<float>;
extern template class EpisodeEstimate<double>;
extern template class EpisodeEstimate<Rational>;

[[nodiscard]] Faults episode_faults();

}  // namespace rloracle
