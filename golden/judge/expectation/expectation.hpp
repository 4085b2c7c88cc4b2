#pragma once

#include "rloracle/findings/judgement.hpp"
#include "rloracle/judge/estimators/episode_estimators.hpp"
#include "rloracle/rules/episode_list.hpp"

namespace rloracle {

struct ExpectationOptions {
  /// The smallest bias that must not pass; by default a twentieth of the largest absolute mean.
  std::optional<double> tolerance;
  /// How far rounding may move an estimate; by default the derived bound.
  std::optional<double> rounding;
  bool float64 = false;
  /// Whether the estimates were read from text, which may have cut their digits.
  bool printed = false;
};

struct ExpectationReport : Judgement {
  std::size_t rows = 0;
  /// The state or pair that is furthest from its mean, relative to its bound.
  Index worst = 0;
  double expected = 0;
  double observed = 0;
  double bound = 0;
  double tolerance = 0;
  /// Whether every estimate is the reference's.
  bool same_estimates = false;
  /// Otherwise, the one known fault or convention that gives every one of them, if there is one.
  const Fault* same_as = nullptr;
  /// Every estimate is 0. Countless faults give that, so none is named.
  bool all_zero = false;
};

/// Decides whether an estimator has the reference's expectation, from its estimate on every episode
/// or group. Nothing is sampled, so the only error is rounding.
class ExpectationCheck {
 public:
  /// Reports the experiment's columns, or else all but those of terminal states. Throws InputError
  /// if the estimator is not made from whole episodes, and LimitError if the list is too long.
  ExpectationCheck(const Estimator& estimator, Experiment experiment);

  [[nodiscard]] const Estimator& estimator() const { return estimator_; }
  [[nodiscard]] const Experiment& experiment() const { return experiment_; }
  [[nodiscard]] EpisodeRule rule() const { return rule_; }
  [[nodiscard]] const std::vector<EpisodeList::Entry>& episodes() const { return list_.episodes(); }
  /// What each row of estimates belongs to. Episodes without a step are left out.
  [[nodiscard]] const std::vector<EpisodeList::Group>& rows() const { return rows_; }
  /// The numbers in a row: one if each state has episodes of its own, and else one for each column.
  [[nodiscard]] std::size_t width() const {
    return begins_at_each_state(rule_) ? 1 : experiment_.columns.size();
  }

  /// The reference code's rows under `run`, one after another. The episodes form one batch in the
  /// order of the list, which matters to faulty code only.
  [[nodiscard]] std::vector<double> estimates_of(const Experiment& run) const;

  /// `estimates` holds every row, one after another. Throws InputError if their number is wrong.
  [[nodiscard]] ExpectationReport judge(std::span<const double> estimates,
                                        const ExpectationOptions& options = {}) const;

 private:
  struct Comparison;

  template <class Scalar>
  [[nodiscard]] std::vector<double> estimates_in(const Experiment& run) const;
  /// By column: the probability-weighted sum of the rows.
  [[nodiscard]] std::vector<double> expectation(std::span<const double> values) const;
  [[nodiscard]] std::vector<double> arithmetic_bounds(std::span<const double> estimates,
                                                      double roundoff) const;
  void weigh_faults(const Comparison& comparison, ExpectationReport& report) const;

  Estimator estimator_;
  EpisodeRule rule_;
  Experiment experiment_;
  EpisodeList list_;
  std::vector<EpisodeList::Group> rows_;
  std::vector<double> probabilities_;
};

}  // namespace rloracle
