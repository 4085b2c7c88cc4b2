#pragma once

#include <span>
#include <vector>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/linear/sparse_matrix.hpp"

// Arithmetic on whole EnclosureVectors. Results contain the truth, are exact when the operands
// are, and cost no gcd per entry.
namespace rloracle {

/// The least common multiple of some scales' denominators.
struct CommonDenominator {
  Integer value = 1;
  Integer primes = 1;

  void include(const Integer& denominator, const Integer& its_primes);
  void include(const Scale& scale) { include(scale.denominator, scale.primes); }
  [[nodiscard]] Integer multiplier(const Integer& denominator) const;
};

/// The values over one denominator, unless that would be far longer than their own.
[[nodiscard]] EnclosureVector over_one_denominator(std::span<const Rational> values);

/// matrix x + offset.
[[nodiscard]] EnclosureVector apply(const SparseMatrix& matrix, const EnclosureVector& x,
                                    const EnclosureVector& offset);
[[nodiscard]] EnclosureVector apply(const SparseMatrix& matrix, const EnclosureVector& x);

/// factor x + offset.
[[nodiscard]] EnclosureVector scaled_sum(const Rational& factor, const EnclosureVector& x,
                                         const EnclosureVector& offset);
[[nodiscard]] EnclosureVector operator+(const EnclosureVector& x, const EnclosureVector& y);
[[nodiscard]] EnclosureVector operator-(const EnclosureVector& x, const EnclosureVector& y);
/// Entry by entry.
[[nodiscard]] EnclosureVector operator*(const EnclosureVector& x, const EnclosureVector& y);

/// Entry i of the result is x[indices[i]], or exactly 0 for no_index.
[[nodiscard]] EnclosureVector gather(const EnclosureVector& x, std::span<const Index> indices);

/// Over a power of two, at the cost of a little more width than the accuracy allows for; as it is
/// when the accuracy is exact. Keeps the numbers of a long recursion short.
[[nodiscard]] EnclosureVector shortened(EnclosureVector x, const Accuracy& accuracy);

/// The sign of midpoint i of x minus midpoint j of y.
[[nodiscard]] int compare_midpoints(const EnclosureVector& x, Index i, const EnclosureVector& y,
                                    Index j);

[[nodiscard]] inline bool is_exactly_zero(const EnclosureVector& x, Index i) {
  return x.numerator(i).sign() == 0 && x.scale(i).radius.is_zero();
}

/// The sign that every member of the entry has; 0 if it contains 0.
[[nodiscard]] inline int proven_sign(const EnclosureVector& x, Index i) {
  return mpz_cmpabs(x.numerator(i), raw(x.scale(i).radius)) > 0 ? x.numerator(i).sign() : 0;
}

}  // namespace rloracle
