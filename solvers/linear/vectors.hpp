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

/// The midpoints, as an exact vector.
[[nodiscard]] EnclosureVector centres(const EnclosureVector& x);

/// Exactly the numbers values[i] 2^exponent, each cut to a multiple of 2^-60 of the largest, or
/// of 2^-bits if that is coarser.
[[nodiscard]] EnclosureVector from_doubles(std::span<const double> values, long exponent,
                                           long bits);

/// About midpoint i times 2^shift.
[[nodiscard]] inline double approximate(const EnclosureVector& x, Index i, long shift) {
  return approximate_ratio(x.numerator(i), raw(x.scale(i).denominator), shift);
}

/// Tells exactly whether one midpoint of a vector exceeds another by more than a margin, which is
/// not negative.
class ExceedsBy {
 public:
  ExceedsBy(const EnclosureVector& x, Rational margin);

  [[nodiscard]] bool operator()(Index i, Index j) {
    const mpz_srcptr margin = raw(scaled_margins_[x_.scale_index(i)]);
    if (x_.scale_index(i) != x_.scale_index(j) || !is_short(x_.numerator(i)) ||
        !is_short(x_.numerator(j)) || !is_short(margin)) {
      return compare_long(i, j);
    }
    return to_double_word(x_.numerator(i)) - to_double_word(x_.numerator(j)) >
           to_double_word(margin);
  }

 private:
  static bool is_short(mpz_srcptr x) { return mpz_size(x) <= 2 && mpz_getlimbn(x, 1) >> 62 == 0; }
  bool compare_long(Index i, Index j);

  const EnclosureVector& x_;
  Rational margin_;
  double rough_margin_;
  std::vector<Integer> scaled_margins_;  // by scale, rounded down
  Integer left_;
};

[[nodiscard]] inline bool is_exactly_zero(const EnclosureVector& x, Index i) {
  return x.numerator(i).sign() == 0 && x.scale(i).radius.is_zero();
}

/// The sign that every member of the entry has; 0 if it contains 0.
[[nodiscard]] inline int proven_sign(const EnclosureVector& x, Index i) {
  return mpz_cmpabs(x.numerator(i), raw(x.scale(i).radius)) > 0 ? x.numerator(i).sign() : 0;
}

}  // namespace rloracle
