#pragma once

#include <span>
#include <vector>

namespace rloracle {

template <class Scalar>
[[nodiscard]] Scalar total_of(std::span<const Scalar> terms) {
  Scalar sum(0);
  for (const Scalar& term : terms) sum = sum + term;
  return sum;
}

template <class Scalar>
[[nodiscard]] Scalar mean_of(std::span<const Scalar> terms) {
  return total_of(terms) / static_cast<Scalar>(terms.size());
}

/// Σ (x - mean)².
template <class Scalar>
[[nodiscard]] Scalar squared_deviations(std::span<const Scalar> terms) {
  const Scalar mean = mean_of(terms);
  Scalar sum(0);
  for (const Scalar& x : terms) sum = sum + (x - mean) * (x - mean);
  return sum;
}

/// One of `count` returns minus the mean of all, or of the others. The mean of no others is 0.
template <class Scalar>
[[nodiscard]] Scalar group_advantage(const Scalar& own, const Scalar& total, std::size_t count,
                                     bool mean_includes_own) {
  if (mean_includes_own) return own - total / static_cast<Scalar>(count);
  return count == 1 ? own : own - (total - own) / static_cast<Scalar>(count - 1);
}

}  // namespace rloracle
