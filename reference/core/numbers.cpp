#include "rloracle/core/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/core/errors.hpp"

namespace rloracle {

Rational fraction(const Integer& numerator, const Integer& denominator) {
  if (denominator == 0) throw DomainError("division by zero");
  Rational result;
  mpq_set_num(raw(result), raw(numerator));
  mpq_set_den(raw(result), raw(denominator));
  mpq_canonicalize(raw(result));
  return result;
}

Rational power(const Rational& base, long exponent) {
  if (exponent < 0 && base.is_zero()) throw DomainError("division by zero");
  Rational result;
  mpz_pow_ui(mpq_numref(raw(result)), mpq_numref(raw(base)), std::abs(exponent));
  mpz_pow_ui(mpq_denref(raw(result)), mpq_denref(raw(base)), std::abs(exponent));
  if (exponent < 0) mpq_inv(raw(result), raw(result));
  return result;
}

Integer power_of_ten(std::size_t exponent) {
  Integer result;
  mpz_ui_pow_ui(raw(result), 10, exponent);
  return result;
}

Integer round_down(const Rational& x) {
  Integer result;
  mpz_fdiv_q(raw(result), mpq_numref(raw(x)), mpq_denref(raw(x)));
  return result;
}

Integer round_up(const Rational& x) {
  Integer result;
  mpz_cdiv_q(raw(result), mpq_numref(raw(x)), mpq_denref(raw(x)));
  return result;
}

long magnitude_bits(const Rational& x) {
  return bit_length(mpq_numref(raw(x))) - bit_length(mpq_denref(raw(x))) + 1;
}

double to_double(const Rational& x) { return to_double(mpq_numref(raw(x)), mpq_denref(raw(x))); }

double to_double(mpz_srcptr numerator, mpz_srcptr positive_denominator) {
  constexpr long precision = std::numeric_limits<double>::digits;
  constexpr long least_exponent = std::numeric_limits<double>::min_exponent - precision;
  const long top = bit_length(numerator);
  const long bottom = bit_length(positive_denominator);
  if (top <= precision && bottom <= precision) {
    return mpz_get_d(numerator) / mpz_get_d(positive_denominator);  // IEEE division rounds once
  }
  if (top == 0) return 0;

  // |x| = (quotient + rest) 2^exponent with 0 <= rest < 1, and 2 or 3 bits more than are kept.
  const long exponent = std::max(top - bottom - precision, least_exponent) - 2;
  thread_local Integer quotient;
  thread_local Integer rest;
  if (exponent < 0) {
    mpz_mul_2exp(raw(rest), numerator, -exponent);
    mpz_tdiv_qr(raw(quotient), raw(rest), raw(rest), positive_denominator);
  } else {
    mpz_mul_2exp(raw(rest), positive_denominator, exponent);
    mpz_tdiv_qr(raw(quotient), raw(rest), numerator, raw(rest));
  }
  const long extra = std::max(bit_length(quotient) - precision, 2L);
  const std::uint64_t bits = mpz_get_ui(raw(quotient));
  const std::uint64_t half = std::uint64_t{1} << (extra - 1);
  const std::uint64_t dropped = bits & (2 * half - 1);
  std::uint64_t kept = bits >> extra;
  if (dropped > half || (dropped == half && (rest != 0 || kept % 2 == 1))) ++kept;
  return mpz_sgn(numerator) * std::scalbln(static_cast<double>(kept), exponent + extra);
}

Rational to_rational(double x) {
  if (!std::isfinite(x)) throw DomainError("the number is not finite");
  Rational result;
  mpq_set_d(raw(result), x);
  return result;
}

}  // namespace rloracle
