#pragma once

#include <limits>
#include <type_traits>

#include "rloracle/linear/words.hpp"

// The numbers in which the moments of a table are followed.
namespace rloracle {

template <unsigned Digits>
using LongFloat = boost::multiprecision::number<boost::multiprecision::gmp_float<Digits>,
                                                boost::multiprecision::et_off>;

/// Counts 2^-122, and stays below 16 in size. Sums are exact, and a product is within two units.
struct FixedPoint {
  static constexpr int bits = 122;
  DoubleWord units = 0;

  FixedPoint() = default;
  explicit FixedPoint(int whole) : units(whole * (DoubleWord{1} << bits)) {}

  void operator+=(const FixedPoint& other) { units += other.units; }
  FixedPoint operator*(const FixedPoint& other) const {
    const DoubleWord high = static_cast<Word>(units >> 64);
    const DoubleWord other_high = static_cast<Word>(other.units >> 64);
    const auto low = static_cast<std::uint64_t>(units);
    const auto other_low = static_cast<std::uint64_t>(other.units);
    const auto carried = static_cast<std::uint64_t>(UnsignedDoubleWord{low} * other_low >> 64);
    FixedPoint product;
    product.units = high * other_high * (1 << (128 - bits)) +
                    ((high * other_low + other_high * low + carried) >> (bits - 64));
    return product;
  }
};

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

template <>
struct Arithmetic<FixedPoint> {
  static constexpr double cost = 8;

  static FixedPoint from(const Rational& x) {
    FixedPoint fixed;
    fixed.units = to_double_word(raw(round_down(x * power(2, FixedPoint::bits))));
    return fixed;
  }
  static Rational exact(const FixedPoint& x) {
    Rational units;
    mpq_set_z(raw(units), DoubleWordView(x.units));
    return units * power(2, -FixedPoint::bits);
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
