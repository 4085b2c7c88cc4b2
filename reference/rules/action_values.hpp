#pragma once

#include <span>

#include "rloracle/rules/baselines.hpp"
#include "rloracle/rules/variation.hpp"

// What one-step targets read from the values of the available actions, of which there is at least
// one.

namespace rloracle::fault {
inline constexpr Fault epsilon_excludes_greedy{
    .name = "epsilon-excludes-greedy",
    .parts = part::expectation,
    .needs = trait::bootstrapping | trait::choice,
    .convention = true,
    .remedy = "Give the greedy action its share of epsilon too: 1 - epsilon + epsilon / n.",
    .exposed_by = "a step into a state whose actions differ in value"};
}  // namespace rloracle::fault

namespace rloracle {

/// The first of the best.
template <class Scalar>
[[nodiscard]] std::size_t greedy_action(std::span<const Scalar> q) {
  std::size_t best = 0;
  for (std::size_t a = 1; a < q.size(); ++a) {
    if (q[best] < q[a]) best = a;
  }
  return best;
}

/// Eq. 6.10, and eq. 6.8 if the two tables are one.
template <class Scalar>
[[nodiscard]] Scalar greedy_value(std::span<const Scalar> selecting,
                                  std::span<const Scalar> evaluating) {
  return evaluating[greedy_action(selecting)];
}

/// The chance that an ε-greedy policy gives each action but the greedy one.
template <class Scalar>
[[nodiscard]] Scalar explored_share(const Scalar& epsilon, std::size_t actions,
                                    const Variation& variation) {
  return epsilon / Scalar(variation.has(fault::epsilon_excludes_greedy) && actions > 1 ? actions - 1
                                                                                       : actions);
}

/// Eq. 6.9, for an ε-greedy policy. How ties are broken does not change it.
template <class Scalar>
[[nodiscard]] Scalar epsilon_greedy_value(std::span<const Scalar> q, const Scalar& epsilon,
                                          const Variation& variation) {
  const Scalar best = greedy_value(q, q);
  const Scalar explored = variation.has(fault::epsilon_excludes_greedy) && q.size() > 1
                              ? (total_of(q) - best) / static_cast<Scalar>(q.size() - 1)
                              : mean_of(q);
  return (Scalar(1) - epsilon) * best + epsilon * explored;
}

}  // namespace rloracle
