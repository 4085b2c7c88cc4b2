#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <boost/multiprecision/gmp.hpp>

namespace rloracle {

using Integer =
    boost::multiprecision::number<boost::multiprecision::gmp_int, boost::multiprecision::et_off>;

/// Never construct one from text: Boost accepts "1/0" and rejects "0.1". Use parse_number.
using Rational = boost::multiprecision::number<boost::multiprecision::gmp_rational,
                                               boost::multiprecision::et_off>;

/// Numbers states, actions, state-action pairs and pooled numbers.
using Index = std::uint32_t;

// GMP's view of a number, for loops that cannot afford Boost's temporaries.
inline mpz_ptr raw(Integer& x) { return x.backend().data(); }
inline mpz_srcptr raw(const Integer& x) { return x.backend().data(); }
inline mpq_ptr raw(Rational& x) { return x.backend().data(); }
inline mpq_srcptr raw(const Rational& x) { return x.backend().data(); }

/// In lowest terms. Throws DomainError on a zero denominator.
[[nodiscard]] Rational fraction(const Integer& numerator, const Integer& denominator);

[[nodiscard]] Rational power(const Rational& base, long exponent);
[[nodiscard]] Integer power_of_ten(std::size_t exponent);
[[nodiscard]] Integer round_down(const Rational& x);
[[nodiscard]] Integer round_up(const Rational& x);

/// The length of |x| in bits; 0 for 0.
[[nodiscard]] inline long bit_length(mpz_srcptr x) {
  const auto limbs = static_cast<long>(mpz_size(x));
  return limbs == 0 ? 0 : limbs * GMP_NUMB_BITS - std::countl_zero(mpz_getlimbn(x, limbs - 1));
}
[[nodiscard]] inline long bit_length(const Integer& x) { return bit_length(raw(x)); }

/// An n with |x| < 2^n, at most 2 above the least; 0 for 0.
[[nodiscard]] long magnitude_bits(const Rational& x);

/// The nearest double, ties to even, subnormals included; an infinity on overflow.
[[nodiscard]] double to_double(const Rational& x);
[[nodiscard]] double to_double(mpz_srcptr numerator, mpz_srcptr positive_denominator);

/// The double's exact value. Throws DomainError on NaN and the infinities.
[[nodiscard]] Rational to_rational(double x);

}  // namespace rloracle
