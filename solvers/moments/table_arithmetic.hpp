#pragma once

#include <array>
#include <limits>
#include <type_traits>

#include "rloracle/linear/words.hpp"

// The numbers in which the moments of a table are followed.
namespace rloracle {

template <unsigned Digits>
using LongFloat = boost::multiprecision::number<boost::multiprecision::gmp_float<Digits>,
                                                boost::multiprecision::et_off>;

/// Counts 2^-bits, and stays below 8 in size. Sums are exact, and a product is within Limbs + 1
/// units. Limbs leave part of their words free, so that signs and carries need no branch.
template <int Limbs>
struct FixedPoint {
  static constexpr int limb_bits = 60;
  static constexpr int bits = Limbs * limb_bits;
  static constexpr Word limb_mask = (Word{1} << limb_bits) - 1;
  /// The lowest first. Only the last can be negative, or pass the mask.
  std::array<Word, Limbs> limbs{};

  FixedPoint() = default;
  explicit FixedPoint(int whole) { limbs.back() = whole * (limb_mask + 1); }

  void operator+=(const FixedPoint& x) {
    Word carry = 0;
#pragma GCC unroll 4
    for (int k = 0; k + 1 < Limbs; ++k) {
      carry += limbs[k] + x.limbs[k];
      limbs[k] = carry & limb_mask;
      carry >>= limb_bits;
    }
    limbs.back() += x.limbs.back() + carry;
  }
};

/// Leaves out the products of limbs that are each worth less than a unit.
template <int Limbs>
[[gnu::always_inline]] inline void multiply_add(FixedPoint<Limbs>& sum, const FixedPoint<Limbs> x,
                                                const FixedPoint<Limbs> y) {
  DoubleWord carry = 0;
#pragma GCC unroll 4
  for (int column = 0; column < Limbs; ++column) {
#pragma GCC unroll 4
    for (int i = column; i < Limbs; ++i) {
      carry += DoubleWord{x.limbs[i]} * y.limbs[Limbs - 1 + column - i];
    }
    if (column > 0) {
      carry += sum.limbs[column - 1];
      sum.limbs[column - 1] = static_cast<Word>(carry) & sum.limb_mask;
    }
    carry >>= sum.limb_bits;
  }
  sum.limbs.back() += static_cast<Word>(carry);
}

/// An arithmetic's relative error, 2^-bits, and its cost beside that of doubles.
template <class Real>
struct Arithmetic {
  static constexpr long bits = std::numeric_limits<Real>::digits - 2;
  static constexpr double cost = std::is_same_v<Real, double> ? 1 : 5;

  static Real from(const Rational& x) {
    const double head = to_double(x);
    return Real(head) + Real(to_double(x - to_rational(head)));
  }
  static Rational exact(const Real& x) {
    const auto head = static_cast<double>(x);
    return to_rational(head) + to_rational(static_cast<double>(x - head));
  }
};

template <unsigned Digits>
struct Arithmetic<LongFloat<Digits>> {
  static constexpr long bits = Digits * 33 / 10 - 4;
  static constexpr double cost = Digits * 2;

  static LongFloat<Digits> from(const Rational& x) {
    LongFloat<Digits> real;
    mpf_set_q(real.backend().data(), raw(x));
    return real;
  }
  static Rational exact(const LongFloat<Digits>& x) {
    Rational number;
    mpq_set_f(raw(number), x.backend().data());
    return number;
  }
};

template <>
struct Arithmetic<Rational> {
  static Rational from(const Rational& x) { return x; }
  static Rational exact(const Rational& x) { return x; }
};

template <int Limbs>
struct Arithmetic<FixedPoint<Limbs>> {
  using Fixed = FixedPoint<Limbs>;
  static constexpr double cost = 2 * Limbs * Limbs;

  static Fixed from(const Rational& x) {
    Integer units;
    mpz_mul_2exp(raw(units), mpq_numref(raw(x)), Fixed::bits);
    mpz_fdiv_q(raw(units), raw(units), mpq_denref(raw(x)));
    Fixed fixed;
    for (int k = 0; k + 1 < Limbs; ++k) {
      fixed.limbs[k] =
          static_cast<Word>(mpz_fdiv_q_ui(raw(units), raw(units), Fixed::limb_mask + 1));
    }
    fixed.limbs.back() = static_cast<Word>(units);
    return fixed;
  }
  static Rational exact(const Fixed& x) {
    Integer units;
    for (int k = Limbs; k-- > 0;) units = units * (Fixed::limb_mask + 1) + x.limbs[k];
    return fraction(units, Integer(1) << Fixed::bits);
  }
};

template <class Real>
[[gnu::always_inline]] inline void multiply_add(Real& sum, const Real& x, const Real& y) {
  sum += x * y;
}

/// Without a new number for each product.
template <unsigned Digits>
void multiply_add(LongFloat<Digits>& sum, const LongFloat<Digits>& x, const LongFloat<Digits>& y) {
  thread_local LongFloat<Digits> product;
  mpf_mul(product.backend().data(), x.backend().data(), y.backend().data());
  sum += product;
}

}  // namespace rloracle
