#pragma once

#include <span>
#include <vector>

#include "rloracle/rules/tabular_learner.hpp"

// Semi-gradient TD(λ) with accumulating traces, for the estimate x(s)'w. Sutton and Barto, 2nd ed.,
// eqs. 12.5 to 12.7, and 12.25 with ratios.
namespace rloracle {

/// A run of `run.steps` steps, which restarts at every end of an episode.
struct LinearExperiment {
  Experiment run;
  /// By state, terminal ones included, and then by feature.
  std::vector<double> features;
  std::vector<double> weights;

  [[nodiscard]] std::span<const double> features_of(Index state) const {
    return std::span(features).subspan(state * weights.size(), weights.size());
  }
  /// `run`, with the policy that acts in place of the one that is evaluated.
  [[nodiscard]] Experiment acting() const;
};

/// The faults that a linear learner can have.
[[nodiscard]] std::vector<const Fault*> linear_td_faults();

/// One step: z <- carried z + fresh (x(s) - target_slope x(target_state)), then w <- w + α error z,
/// and then z <- decay z.
struct TraceStep {
  double error;
  double carried;
  double fresh;
  Index target_state;
  double target_slope;
  double decay;
};

/// The rule of one step, which the learner follows and the moments of its rows sum over.
class LinearTdRule {
 public:
  explicit LinearTdRule(const Experiment& experiment);

  /// `value_of` gives a state's estimate.
  template <class ValueOf>
  [[nodiscard]] TraceStep step(const Experience& now, Index pair, ValueOf value_of) const {
    const Index source = bootstrap_source(now, variation_).state;
    const Step<double> step = step_of(now, value_of(now.from.state), value_of(source));
    const double ratio = ratios_[pair];
    const bool twice = variation_.has(fault::trace_ratio_twice);
    const bool flows = variation_.has(fault::target_not_detached) && bootstraps(step, variation_);
    return {.error = td_error(step, discount_, variation_) * (twice ? ratio : 1),
            .carried = ratio,
            .fresh = twice ? 1 : ratio,
            .target_state = source,
            .target_slope = flows ? discount_ : 0,
            .decay = cuts<fault::trace_not_reset>(step, variation_) ? 0 : decay_};
  }

 private:
  Variation variation_;
  double discount_;
  double decay_;
  /// By pair.
  std::vector<double> ratios_;
};

}  // namespace rloracle
