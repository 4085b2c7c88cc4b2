#include "rloracle/verify/ball.hpp"

#include <array>

#include "rloracle/core/errors.hpp"

namespace rloracle::verifier {
namespace {

/// The term that is being added. It is kept between calls, so that a sum allocates little.
Ball& scratch_term() {
  thread_local Ball term;
  return term;
}

void multiply(Integer& x, mpz_srcptr factor) {
  const bool is_one = mpz_size(factor) == 1 && mpz_sgn(factor) > 0 && mpz_getlimbn(factor, 0) == 1;
  if (!is_one && !x.is_zero()) mpz_mul(raw(x), raw(x), factor);
}

void expand(Ball& x, const Integer& factor) {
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

/// What brings two denominators to their least common multiple.
struct Multipliers {
  Integer left;
  Integer right;
  Integer for_left;
  Integer for_right;
};

/// A proof joins the same few denominators again and again, so recent answers are kept.
const Multipliers& multipliers(const Integer& left, const Integer& right) {
  constexpr int slot_bits = 6;
  thread_local std::array<Multipliers, 1 << slot_bits> recent;
  const auto top_word = [](const Integer& x) {
    return mpz_getlimbn(raw(x), static_cast<mp_size_t>(mpz_size(raw(x))) - 1);
  };
  const std::uint64_t mix = (3 * top_word(left) + top_word(right)) * 0x9e3779b97f4a7c15;
  Multipliers& found = recent[mix >> (64 - slot_bits)];
  if (found.left == left && found.right == right) return found;
  found.left = left;
  found.right = right;
  mpz_gcd(raw(found.for_left), raw(left), raw(right));
  mpz_divexact(raw(found.for_right), raw(left), raw(found.for_left));
  mpz_divexact(raw(found.for_left), raw(right), raw(found.for_left));
  return found;
}

void accumulate(Ball& sum, const Ball& term, int sign) {
  if (term.is_zero()) return;
  if (sum.is_zero()) sum.denominator = term.denominator;
  if (sum.denominator == term.denominator) {
    sign > 0 ? sum.middle += term.middle : sum.middle -= term.middle;
    if (!term.radius.is_zero()) sum.radius += term.radius;
    return;
  }
  const Multipliers& factors = multipliers(sum.denominator, term.denominator);
  require_few_denominators(sum, term, factors.for_left);
  expand(sum, factors.for_left);
  (sign > 0 ? mpz_addmul : mpz_submul)(raw(sum.middle), raw(term.middle), raw(factors.for_right));
  mpz_addmul(raw(sum.radius), raw(term.radius), raw(factors.for_right));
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
  mpz_mul(raw(term.middle), raw(x.middle), mpq_numref(raw(weight)));
  mpz_mul(raw(term.radius), raw(x.radius), mpq_numref(raw(weight)));
  mpz_abs(raw(term.radius), raw(term.radius));
  mpz_mul(raw(term.denominator), raw(x.denominator), mpq_denref(raw(weight)));
  accumulate(*this, term, 1);
}

void Ball::add(const Rational& weight, const Rational& x) {
  if (x.is_zero()) return;
  Ball& term = scratch_term();
  mpz_mul(raw(term.middle), mpq_numref(raw(weight)), mpq_numref(raw(x)));
  mpz_mul(raw(term.denominator), mpq_denref(raw(weight)), mpq_denref(raw(x)));
  term.radius = 0;
  accumulate(*this, term, 1);
}

void Ball::add_product(const Ball& x, const Ball& y) {
  if (x.is_zero() || y.is_zero()) return;
  Ball& term = scratch_term();
  thread_local Integer size;
  mpz_mul(raw(term.middle), raw(x.middle), raw(y.middle));
  mpz_mul(raw(term.denominator), raw(x.denominator), raw(y.denominator));
  mpz_abs(raw(size), raw(x.middle));
  mpz_mul(raw(term.radius), raw(size += x.radius), raw(y.radius));
  mpz_abs(raw(size), raw(y.middle));
  mpz_addmul(raw(term.radius), raw(x.radius), raw(size));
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
  Ball product;
  product.add_product(x, y);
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
  if (b == d) return a.compare(c);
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
  thread_local Integer most;
  thread_local Integer least;
  mpz_add(raw(most), raw(x.middle), raw(x.radius));
  mpz_sub(raw(least), raw(y.middle), raw(y.radius));
  return compare(most, x.denominator, least, y.denominator) <= 0;
}

}  // namespace rloracle::verifier
