#pragma once

#include <span>
#include <vector>

#include "rloracle/rules/updates.hpp"

// Targets over consecutive steps, which may span episodes. The last step given ends every sum, and
// bootstraps unless it terminates.

namespace rloracle::fault {
inline constexpr Fault return_crosses_episode{
    .name = "return-crosses-episode",
    .parts = part::lookahead | part::episode_stream,
    .needs = trait::positive_discount,
    .remedy = "Stop the sum at every end of an episode, truncations included.",
    .exposed_by = "an end of an episode with another step after it",
    .forms = {{"truncation"}, {"any-end"}}};
inline constexpr Fault nstep_bootstrap_discount{
    .name = "nstep-bootstrap-discount",
    .parts = part::n_steps,
    .needs = trait::continuation | trait::positive_discount,
    .remedy = "Weight the bootstrap by gamma^m, where m is the number of steps really taken.",
    .exposed_by = "two steps of one episode that lead to a state whose entries are not zero",
    .forms = {{"once"}, {"none"}}};
}  // namespace rloracle::fault

namespace rloracle {

/// Whether a sum or a trace stops after this step. `RunsPast` is the fault by which it does not.
template <const Fault& RunsPast, class Scalar>
[[nodiscard]] inline bool cuts(const Step<Scalar>& step, const Variation& variation) {
  if (variation.has(RunsPast["any-end"])) return false;
  return seems_terminated(step, variation) || (step.truncated && !variation.has(RunsPast));
}

template <class Scalar>
[[nodiscard]] inline bool ends_sum(std::span<const Step<Scalar>> steps, std::size_t t,
                                   const Variation& variation) {
  return t + 1 == steps.size() || cuts<fault::return_crosses_episode>(steps[t], variation);
}

/// Eq. 7.1, for the first of the steps.
template <class Scalar>
[[nodiscard]] Scalar n_step_return(std::span<const Step<Scalar>> steps, std::size_t n,
                                   const Scalar& discount,
                                   const Variation& variation = no_variation) {
  Scalar sum(0);
  Scalar weight(1);
  for (std::size_t k = 0;; ++k) {
    sum = sum + weight * steps[k].reward;
    weight = weight * discount;
    if (k + 1 != n && !ends_sum(steps, k, variation)) continue;
    if (!bootstraps(steps[k], variation)) return sum;
    if (variation.has(fault::nstep_bootstrap_discount["once"])) weight = discount;
    if (variation.has(fault::nstep_bootstrap_discount["none"])) weight = Scalar(1);
    return sum + weight * steps[k].next_value;
  }
}

/// Σ (γλ)^k δ_(t+k) for each t. Adding the step's value gives the λ-return: eq. 12.10.
template <class Scalar>
[[nodiscard]] std::vector<Scalar> lambda_advantages(std::span<const Step<Scalar>> steps,
                                                    const Scalar& discount, const Scalar& lambda,
                                                    const Variation& variation = no_variation) {
  std::vector<Scalar> advantages(steps.size(), Scalar(0));
  for (std::size_t t = steps.size(); t-- > 0;) {
    advantages[t] = td_error(steps[t], discount, variation);
    if (ends_sum(steps, t, variation)) continue;
    advantages[t] = advantages[t] + discount * lambda * advantages[t + 1];
  }
  return advantages;
}

[[nodiscard]] inline Faults return_faults() {
  return {&fault::return_crosses_episode, &fault::nstep_bootstrap_discount};
}

}  // namespace rloracle
