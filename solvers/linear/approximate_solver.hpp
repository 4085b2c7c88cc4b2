#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rloracle/linear/integer_system.hpp"
#include "rloracle/linear/weights.hpp"

namespace rloracle::linear {

/// Solves x = c + W x in floating point, block by block, each by the method that costs it least.
/// Nothing here is trusted: it proposes, and exact residuals judge.
template <class Real>
class ApproximateSolver {
 public:
  /// `solves` is about how often it will be used; it decides whether factoring pays.
  ApproximateSolver(Weights<Real> w, const std::vector<Index>& block_ends, double solves);
  ~ApproximateSolver();

  /// Replaces c by the solution, aiming at a relative residual of 2^-bits. False if it cannot.
  bool solve(std::vector<Real>& c, double bits);

  /// log2 det(I - W), if every block has been factored.
  [[nodiscard]] std::optional<double> log2_determinant() const;
  [[nodiscard]] bool is_factored() const;

 private:
  class Block;

  Weights<Real> between_blocks_;
  std::vector<Block> blocks_;  // those of two rows or more
};

/// The system's rows divided by their diagonal entries.
template <class Real, class Number>
Weights<Real> weights_of(const IntegerSystem<Number>& system) {
  Weights<Real> w{system.pattern, std::vector<Real>(system.coefficient.size())};
  for (Index row = 0; row < system.size(); ++row) {
    for (const Index k : system.pattern.edges(row)) {
      set_ratio(w.value[k], system.coefficient[k], system.diagonal[row]);
    }
  }
  return w;
}

}  // namespace rloracle::linear
