#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "rloracle/rules/returns.hpp"

// Returns over a window of steps, on and off policy. As in returns.hpp, the last step given ends
// every sum, and bootstraps unless it terminates.
namespace rloracle {

/// G_t for each t: eq. 3.9.
template <class Scalar>
[[nodiscard]] std::vector<Scalar> discounted_returns(std::span<const Step<Scalar>> steps,
                                                     const Scalar& discount,
                                                     const Variation& variation = no_variation) {
  std::vector<Scalar> returns(steps.size(), Scalar(0));
  for (std::size_t t = steps.size(); t-- > 0;) {
    returns[t] = ends_sum(steps, t, variation)
                     ? td_target(steps[t], discount, variation)
                     : discounted_return(steps[t].reward, returns[t + 1], discount);
  }
  return returns;
}

/// What one step contributes to an off-policy sum of TD errors.
template <class Scalar>
struct Correction {
  /// On its own error.
  Scalar weight;
  /// On the errors that follow it.
  Scalar trace;
};

/// V-trace's ρ_t and c_t (Espeholt et al. 2018).
template <class Scalar>
[[nodiscard]] Correction<Scalar> vtrace_correction(const Scalar& ratio, const Scalar& lambda,
                                                   const Scalar& rho_bar, const Scalar& c_bar) {
  using std::min;
  return {min(rho_bar, ratio), lambda * min(c_bar, ratio)};
}

/// Retrace (Munos et al. 2016) cuts the trace by the ratio of the action that comes next.
template <class Scalar>
[[nodiscard]] Correction<Scalar> retrace_correction(const Scalar& next_ratio,
                                                    const Scalar& lambda) {
  using std::min;
  return {Scalar(1), lambda * min(Scalar(1), next_ratio)};
}

/// Each step's value plus Σ_k γ^k (trace_t … trace_(t+k-1)) weight_(t+k) δ_(t+k).
template <class Scalar>
[[nodiscard]] std::vector<Scalar> corrected_targets(std::span<const Step<Scalar>> steps,
                                                    std::span<const Correction<Scalar>> corrections,
                                                    const Scalar& discount,
                                                    const Variation& variation = no_variation) {
  std::vector<Scalar> targets(steps.size(), Scalar(0));
  Scalar later(0);
  for (std::size_t t = steps.size(); t-- > 0;) {
    const Scalar own = corrections[t].weight * td_error(steps[t], discount, variation);
    later = ends_sum(steps, t, variation) ? own : own + discount * corrections[t].trace * later;
    targets[t] = steps[t].value + later;
  }
  return targets;
}

}  // namespace rloracle
