#pragma once

#include <span>
#include <vector>

#include "rloracle/rules/updates.hpp"

// Targets over consecutive steps, which may span episodes. The last step given ends every sum, and
// bootstraps unless it terminates.
namespace rloracle {

/// Whether a sum or a trace stops after this step.
template <class Scalar>
[[nodiscard]] bool cuts(const Step<Scalar>& step, RunsPast runs_past, const Variation& variation) {
  if (runs_past == RunsPast::any_end) return false;
  const bool terminated =
      variation.uses_previous_termination ? step.follows_termination : step.terminated;
  return terminated || (step.truncated && runs_past == RunsPast::no_end);
}

template <class Scalar>
[[nodiscard]] bool ends_sum(std::span<const Step<Scalar>> steps, std::size_t t,
                            const Variation& variation) {
  return t + 1 == steps.size() || cuts(steps[t], variation.returns_run_past, variation);
}

/// Eq. 7.1, for the first of the steps.
template <class Scalar>
[[nodiscard]] Scalar n_step_return(std::span<const Step<Scalar>> steps, std::size_t n,
                                   const Scalar& discount, const Variation& variation = {}) {
  Scalar sum(0);
  Scalar weight(1);
  for (std::size_t k = 0;; ++k) {
    sum = sum + weight * steps[k].reward;
    weight = weight * discount;
    if (k + 1 != n && !ends_sum(steps, k, variation)) continue;
    if (!bootstraps(steps[k], variation)) return sum;
    if (variation.bootstrap_weight == BootstrapWeight::discount) weight = discount;
    if (variation.bootstrap_weight == BootstrapWeight::one) weight = Scalar(1);
    return sum + weight * steps[k].next_value;
  }
}

/// Σ (γλ)^k δ_(t+k) for each t. Adding the step's value gives the λ-return: eq. 12.10.
template <class Scalar>
[[nodiscard]] std::vector<Scalar> lambda_advantages(std::span<const Step<Scalar>> steps,
                                                    const Scalar& discount, const Scalar& lambda,
                                                    const Variation& variation = {}) {
  std::vector<Scalar> advantages(steps.size(), Scalar(0));
  for (std::size_t t = steps.size(); t-- > 0;) {
    advantages[t] = td_error(steps[t], discount, variation);
    if (ends_sum(steps, t, variation)) continue;
    advantages[t] = advantages[t] + discount * lambda * advantages[t + 1];
  }
  return advantages;
}

}  // namespace rloracle
