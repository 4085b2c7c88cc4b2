#pragma once

#include <vector>

#include "rloracle/linear/graph.hpp"
#include "rloracle/linear/wide_float.hpp"

namespace rloracle::linear {

/// The matrix W of the equations x = c + W x, in floating point. Its diagonal is zero.
template <class Real>
struct Weights {
  Graph pattern;
  std::vector<Real> value;

  [[nodiscard]] Index size() const { return pattern.size(); }

  /// sum += (W x)_row.
  void add_row(Real& sum, Index row, const Real* x) const {
    for (const Index k : pattern.edges(row)) add_product(sum, value[k], x[pattern.target[k]]);
  }
};

}  // namespace rloracle::linear
