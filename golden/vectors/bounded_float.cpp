#include "rloracle/vectors/bounded_float.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#define MPFR_USE_NO_MACRO  // some releases have faulty macros for the custom interface
#include <mpfr.h>

namespace rloracle::vectors {
namespace {

constexpr mpfr_prec_t working_bits = 192;
constexpr double unbounded = std::numeric_limits<double>::infinity();
/// Vectorised exp, log and tanh are good to 4 units in the last place.
constexpr double function_roundings = 8;

/// How far float32 can be from x.
double reach(const BoundedFloat& x) { return x.error() * float32_unit; }

/// A bound on 1/|x| as float32 sees x.
double inverse_bound(const BoundedFloat& x) {
  const double magnitude = std::abs(x.value());
  return 8 * reach(x) < magnitude ? 1 / (magnitude - reach(x)) : unbounded;
}

double lowest_bit(double x) {
  if (x == 0) return unbounded;
  if (!std::isfinite(x)) return 0;
  int exponent = 0;
  const auto digits =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(x), &exponent), 53));
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(digits));
}

}  // namespace

/// MPFR's view of the digits, which live in the number itself so that nothing is allocated.
struct BoundedFloat::Digits {
  mpfr_t number;

  explicit Digits(const BoundedFloat& x) {
    mpfr_custom_init_set(number, x.kind_, x.exponent_, working_bits,
                         const_cast<unsigned long*>(x.limbs_.data()));
  }

  template <class Operation, class... Operands>
  static void assign(BoundedFloat& x, Operation operation, Operands... operands) {
    x.kind_ = MPFR_ZERO_KIND;
    Digits digits(x);
    operation(digits.number, operands..., MPFR_RNDN);
    x.kind_ = mpfr_custom_get_kind(digits.number);
    x.exponent_ = mpfr_custom_get_exp(digits.number);
    x.nearest_ = mpfr_get_d(digits.number, MPFR_RNDN);
  }

  template <class Operation, class... Operands>
  static BoundedFloat of(Operation operation, const Operands&... operands) {
    BoundedFloat result;
    assign(result, operation, static_cast<mpfr_srcptr>(Digits(operands).number)...);
    return result;
  }
};

BoundedFloat::BoundedFloat(double x, double roundings) : kind_(MPFR_ZERO_KIND) {
  if (x != 0) Digits::assign(*this, mpfr_set_d, x);
  size_ = std::isnan(x) ? 0 : std::abs(x);
  error_ = roundings * size_;
  set_grain(lowest_bit(x));
}

void BoundedFloat::set_grain(double grain) { grain_ = size_ * float32_unit < grain ? grain : 0; }

BoundedFloat BoundedFloat::settled() const {
  BoundedFloat result = *this;
  result.error_ = error();
  result.terms_ = 1;
  return result;
}

BoundedFloat BoundedFloat::covering(const BoundedFloat& other) const {
  BoundedFloat result = settled();
  result.size_ = std::max(size_, other.size_);
  result.error_ = std::max(error(), other.error());
  if (!other.exact()) result.grain_ = 0;
  return result;
}

bool BoundedFloat::near(const BoundedFloat& other) const {
  return std::abs(nearest_ - other.nearest_) <= 4 * (reach(*this) + reach(other));
}

BoundedFloat& BoundedFloat::bound_image(const BoundedFloat& argument, double slope) {
  size_ = std::abs(nearest_);
  error_ = std::isfinite(slope) ? slope * argument.error() + function_roundings * size_ : unbounded;
  grain_ = 0;
  return *this;
}

BoundedFloat operator-(BoundedFloat x) {
  x.kind_ = -x.kind_;
  x.nearest_ = -x.nearest_;
  return x;
}

BoundedFloat operator+(const BoundedFloat& a, const BoundedFloat& b) {
  BoundedFloat sum = BoundedFloat::Digits::of(mpfr_add, a, b);
  sum.size_ = a.size_ + b.size_;
  sum.error_ = a.error_ + b.error_;
  sum.terms_ = a.terms_ + b.terms_;
  sum.set_grain(std::min(a.grain_, b.grain_));
  return sum;
}

BoundedFloat operator*(const BoundedFloat& a, const BoundedFloat& b) {
  if (a.terms_ > 1 && b.terms_ > 1) return a.settled() * b.settled();
  BoundedFloat product = BoundedFloat::Digits::of(mpfr_mul, a, b);
  product.size_ = a.size_ * b.size_;
  product.error_ = a.error_ * b.size_ + b.error_ * a.size_ + reach(a) * b.error() + product.size_;
  if (std::isnan(product.error_)) product.error_ = unbounded;
  product.terms_ = std::max(a.terms_, b.terms_);
  product.set_grain(a.exact() && b.exact() ? a.grain_ * b.grain_ : 0);
  return product;
}

BoundedFloat operator/(const BoundedFloat& a, const BoundedFloat& b) {
  BoundedFloat inverse = BoundedFloat::Digits::of(mpfr_div, BoundedFloat(1), b);
  inverse.size_ = std::abs(inverse.nearest_);
  inverse.error_ = inverse_bound(b) * inverse_bound(b) * b.error() + inverse.size_;
  const bool power_of_two = b.exact() && lowest_bit(b.nearest_) == std::abs(b.nearest_);
  inverse.grain_ = power_of_two ? inverse.size_ : 0;
  return a * inverse;
}

bool operator<(const BoundedFloat& a, const BoundedFloat& b) {
  return mpfr_less_p(BoundedFloat::Digits(a).number, BoundedFloat::Digits(b).number) != 0;
}

BoundedFloat exp(const BoundedFloat& x) {
  BoundedFloat power = BoundedFloat::Digits::of(mpfr_exp, x);
  // Past e^±87 float32 overflows or underflows. For the slope, e^r ≤ 1/(1 - r).
  const bool in_range = std::abs(x.nearest_) < 86 && reach(x) < 0.5;
  return power.bound_image(x, in_range ? power.nearest_ / (1 - reach(x)) : unbounded);
}

BoundedFloat log(const BoundedFloat& x) {
  return BoundedFloat::Digits::of(mpfr_log, x).bound_image(x, inverse_bound(x));
}

BoundedFloat sqrt(const BoundedFloat& x) {
  if (x.exact() && x.nearest_ == 0) return 0;
  return BoundedFloat::Digits::of(mpfr_sqrt, x).bound_image(x, std::sqrt(inverse_bound(x)) / 2);
}

BoundedFloat tanh(const BoundedFloat& x) {
  return BoundedFloat::Digits::of(mpfr_tanh, x).bound_image(x, 1);
}

BoundedFloat acos(const BoundedFloat& x) {
  return BoundedFloat::Digits::of(mpfr_acos, x).bound_image(x, x.error() == 0 ? 0 : unbounded);
}

BoundedFloat max(const BoundedFloat& a, const BoundedFloat& b) {
  if (a < b) return a.near(b) ? b.covering(a) : b;
  return a.near(b) ? a.covering(b) : a;
}

BoundedFloat if_less(const BoundedFloat& a, const BoundedFloat& b, const BoundedFloat& then,
                     const BoundedFloat& otherwise) {
  if (!a.near(b)) return a < b ? then : otherwise;
  BoundedFloat either = a < b ? then.covering(otherwise) : otherwise.covering(then);
  if (then.nearest_ != otherwise.nearest_) either.bound_image(a, unbounded);
  return either;
}

BoundedFloat total_of(std::span<const BoundedFloat> terms) {
  BoundedFloat sum;
  for (const BoundedFloat& term : terms) sum = sum + term.settled();
  return sum;
}

}  // namespace rloracle::vectors
