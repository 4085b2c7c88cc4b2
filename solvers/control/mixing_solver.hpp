#pragma once

#include <vector>

#include "rloracle/linear/sweep_matrix.hpp"

namespace rloracle::control {

/// Rough policy evaluation where every row sums to γ < 1 and the chain mixes quickly. The one slow
/// direction is then the constant vector, which is known, and what is left converges at the rate
/// of mixing. Single precision keeps the random accesses in the cache.
class MixingSolver {
 public:
  MixingSolver(const Graph& pattern, const std::vector<double>& entries, double row_sum)
      : pattern_(pattern), entries_(entries), row_sum_(row_sum) {}

  /// Replaces c by about the solution of x = c + P x for the chosen rows, with the residual cut by
  /// `reduction`, or by 2^-17 at most. False, with c as it was, if the chain mixes too slowly.
  [[nodiscard]] bool solve(const std::vector<Index>& chosen, std::vector<double>& c,
                           double reduction);

 private:
  void load(const std::vector<Index>& chosen);

  const Graph& pattern_;
  const std::vector<double>& entries_;
  double row_sum_;
  std::vector<Index> loaded_;
  linear::SweepMatrix<float> matrix_;
  std::vector<float> c_;
  std::vector<float> x_;
};

}  // namespace rloracle::control
