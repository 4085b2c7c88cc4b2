#include "rloracle/verify/ball.hpp"

#include "rloracle/core/errors.hpp"

namespace rloracle::verifier {
namespace {

/// The term that is being added. It is kept between calls, so that a sum allocates little.
Ball& scratch_term() {
  thread_local Ball term;
  return term;
}

void multiply(Integer& x, mpz_srcptr factor) { mpz_mul(raw(x), raw(x), factor); }

void expand(Ball& x, const Integer& factor) {
  if (factor == 1) return;
  multiply(x.middle, raw(factor));
  multiply(x.radius, raw(factor));
  multiply(x.denominator, raw(factor));
}

/// Many long denominators without a common factor would make one sum take quadratic time.
void require_few_denominators(const Ball& sum, const Ball& term, const Integer& new_factor) {
  constexpr std::size_t long_sum_words = 1 << 14;
  const std::size_t words = mpz_size(raw(sum.denominator));
  if (words > long_sum_words && words > 8 * mpz_size(raw(term.denominator)) &&
      mpz_size(raw(new_factor)) > 4) {
    throw LimitError("one sum joins so many long denominators that it passes 300,000 digits");
  }
}

void accumulate(Ball& sum, const Ball& term, int sign) {
  if (term.is_zero()) return;
  thread_local Integer factor;
  thread_local Integer shared;
  if (sum.is_zero()) sum.denominator = term.denominator;
  if (sum.denominator == term.denominator) {
    factor = 1;
  } else {
    mpz_gcd(raw(shared), raw(sum.denominator), raw(term.denominator));
    mpz_divexact(raw(factor), raw(sum.denominator), raw(shared));
    mpz_divexact(raw(shared), raw(term.denominator), raw(shared));
    require_few_denominators(sum, term, shared);
    expand(sum, shared);
  }
  (sign > 0 ? mpz_addmul : mpz_submul)(raw(sum.middle), raw(term.middle), raw(factor));
  mpz_addmul(raw(sum.radius), raw(term.radius), raw(factor));
}

}  // namespace

Ball Ball::of(const Rational& x) {
  return {numerator(x), 0, boost::multiprecision::denominator(x)};
}

Ball Ball::of(const StatedNumber& x) {
  if (x.lower == x.upper) return {x.lower, 0, x.denominator};
  return {x.lower + x.upper, x.upper - x.lower, 2 * x.denominator};
}

Ball Ball::between(const Ball& least, const Ball& most) {
  Ball result = least.lower();
  const Ball width = most.upper() - result;
  return std::move(result += Ball{width.middle, width.middle, 2 * width.denominator});
}

void Ball::add(const Rational& weight, const Ball& x) {
  if (weight.is_zero() || x.is_zero()) return;
  Ball& term = scratch_term();
  term = x;
  accumulate(*this, term *= weight, 1);
}

void Ball::add(const Rational& weight, const Rational& x) {
  if (x.is_zero()) return;
  Ball& term = scratch_term();
  mpz_mul(raw(term.middle), mpq_numref(raw(weight)), mpq_numref(raw(x)));
  mpz_mul(raw(term.denominator), mpq_denref(raw(weight)), mpq_denref(raw(x)));
  term.radius = 0;
  accumulate(*this, term, 1);
}

Ball& Ball::operator+=(const Ball& x) {
  accumulate(*this, x, 1);
  return *this;
}

Ball& Ball::operator-=(const Ball& x) {
  accumulate(*this, x, -1);
  return *this;
}

Ball& Ball::operator*=(const Rational& factor) {
  multiply(middle, mpq_numref(raw(factor)));
  multiply(radius, mpq_numref(raw(factor)));
  mpz_abs(raw(radius), raw(radius));
  multiply(denominator, mpq_denref(raw(factor)));
  return *this;
}

void Ball::round_to(const Integer& grid) {
  thread_local Integer rest;
  multiply(middle, raw(grid));
  multiply(radius, raw(grid));
  mpz_fdiv_qr(raw(middle), raw(rest), raw(middle), raw(denominator));
  radius += rest;
  mpz_cdiv_q(raw(radius), raw(radius), raw(denominator));
  denominator = grid;
}

Ball operator*(const Ball& x, const Ball& y) {
  if (x.is_zero() || y.is_zero()) return {};
  Ball product{x.middle * y.middle, 0, x.denominator * y.denominator};
  if (!x.radius.is_zero() || !y.radius.is_zero()) {
    product.radius = (abs(x.middle) + x.radius) * y.radius + x.radius * abs(y.middle);
  }
  return product;
}

Ball reciprocal(const Ball& x) {
  if (x.radius.is_zero()) return {x.denominator, 0, x.middle};
  return {x.denominator * x.middle, x.denominator * x.radius,
          x.middle * x.middle - x.radius * x.radius};
}

Ball larger(const Ball& x, const Ball& y) {
  const Ball difference = x - y;
  if (difference.lower_sign() >= 0) return x;
  if (difference.upper_sign() <= 0) return y;
  return Ball::between(at_most(x.lower(), y.lower()) ? y : x,
                       at_most(x.upper(), y.upper()) ? y : x);
}

int compare(const Integer& a, const Integer& b, const Integer& c, const Integer& d) {
  thread_local Integer left;
  thread_local Integer right;
  // A true fraction in lowest terms takes this way, with one short quotient and no long product.
  if (mpz_size(raw(b)) > 8) {
    mpz_tdiv_qr(raw(left), raw(right), raw(d), raw(b));
    if (right.is_zero()) return (left *= a).compare(c);
  }
  mpz_mul(raw(left), raw(a), raw(d));
  mpz_mul(raw(right), raw(c), raw(b));
  return left.compare(right);
}

bool at_most(const Ball& x, const Ball& y) {
  return compare(x.middle + x.radius, x.denominator, y.middle - y.radius, y.denominator) <= 0;
}

}  // namespace rloracle::verifier
