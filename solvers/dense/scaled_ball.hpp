#pragma once

#include "rloracle/core/enclosure.hpp"

namespace rloracle::dense {

/// Rounding has hidden a sign, or has left a result too wide. More bits, or fractions, settle it.
struct Undecided {};

/// The numbers (centre ± radius) / 2^bits. Its arithmetic encloses as that of Enclosure does, but
/// needs no gcd, and so suits dense matrices. Exact zeros stay exact.
class ScaledBall {
 public:
  ScaledBall(int whole = 0) : centre_(whole) {}
  ScaledBall(const Enclosure& x, long bits);

  [[nodiscard]] Enclosure enclosure() const;
  [[nodiscard]] bool is_zero() const { return centre_.is_zero() && radius_.is_zero(); }
  /// Throws Undecided unless all members have the same.
  [[nodiscard]] int sign() const;
  /// About the binary logarithm of the centre's size.
  [[nodiscard]] long exponent() const { return bit_length(centre_) - bits_; }

  ScaledBall operator-() const;
  ScaledBall& operator+=(const ScaledBall& other);
  ScaledBall& operator-=(const ScaledBall& other) { return *this += -other; }
  ScaledBall operator*(const ScaledBall& other) const;
  /// Throws Undecided if the divisor may be 0.
  ScaledBall operator/(const ScaledBall& divisor) const;

 private:
  [[nodiscard]] ScaledBall refined(long bits) const;

  Integer centre_;
  Integer radius_;
  long bits_ = 0;
};

}  // namespace rloracle::dense
