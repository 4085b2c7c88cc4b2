#pragma once

#include <vector>

#include "rloracle/linear/graph.hpp"
#include "rloracle/linear/words.hpp"

namespace rloracle::linear {

/// The matrix A of the equations diagonal[i] x_i - Σ coefficient[k] x_target[k] = B_i: a
/// nonsingular M-matrix, which elimination in any order factors without pivoting.
template <class Number>
struct IntegerSystem {
  Graph pattern;
  std::vector<Number> coefficient;
  std::vector<Number> diagonal;
  /// Where each block of rows ends. No row refers to a later block.
  std::vector<Index> block_ends;

  [[nodiscard]] Index size() const { return pattern.size(); }

  /// An M-matrix's determinant is at most the product of its diagonal (Hadamard-Fischer).
  [[nodiscard]] double determinant_bits_bound() const {
    double bits = 0;
    for (const Number& entry : diagonal) bits += log2_of(entry);
    return bits + 1;
  }
};

/// The components whose rows lead to a nonzero entry of b, in an order in which they can be solved.
[[nodiscard]] std::vector<Index> live_components(const Graph& pattern, const Components& components,
                                                 const EnclosureVector& b);

}  // namespace rloracle::linear
