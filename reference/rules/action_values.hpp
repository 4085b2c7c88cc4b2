#pragma once

#include <span>

#include "rloracle/rules/baselines.hpp"

// What one-step targets read from the values of the available actions, of which there is at least
// one.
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

/// Eq. 6.9, for an ε-greedy policy. How ties are broken does not change it.
template <class Scalar>
[[nodiscard]] Scalar epsilon_greedy_value(std::span<const Scalar> q, const Scalar& epsilon,
                                          bool explores_among_others_only) {
  const Scalar best = greedy_value(q, q);
  const Scalar explored = explores_among_others_only && q.size() > 1
                              ? (total_of(q) - best) / static_cast<Scalar>(q.size() - 1)
                              : mean_of(q);
  return (Scalar(1) - epsilon) * best + epsilon * explored;
}

}  // namespace rloracle
