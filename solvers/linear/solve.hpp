#pragma once

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/linear/sparse_matrix.hpp"

namespace rloracle {

/// Up to this an answer is exact by default: about 6 MB of text for v, and a fraction of a second.
inline constexpr double modest_size = 1e7;

/// An exact answer would be larger than Accuracy::size_limit.
class TooLarge : public LimitError {
 public:
  using LimitError::LimitError;
};

/// The linear engine: x = b + P b + P² b + ..., which solves x = b + P x.
///
/// P is square and nonnegative. Rows that lead to no nonzero entry of b get exactly 0, whatever P
/// does there; on the others P's spectral radius must be below 1. An exact result has been checked
/// against the equations in integers. An enclosure is within the accuracy of the solution for b's
/// midpoints, and is widened to cover the rest of b; an exact accuracy needs an exact b.
[[nodiscard]] EnclosureVector solve_linear(const SparseMatrix& p, const EnclosureVector& b,
                                           const Accuracy& accuracy);

/// The same, exactly, for a few plain fractions.
[[nodiscard]] std::vector<Rational> solve_linear(const SparseMatrix& p,
                                                 std::span<const Rational> b);

}  // namespace rloracle
