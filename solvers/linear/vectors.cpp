#include "rloracle/linear/vectors.hpp"

#include <algorithm>
#include <map>

namespace rloracle {

void CommonDenominator::include(const Integer& denominator, const Integer& its_primes) {
  if (denominator == 1 || denominator == value) return;
  mpz_lcm(raw(value), raw(value), raw(denominator));
  if (primes != its_primes) mpz_lcm(raw(primes), raw(primes), raw(its_primes));
}

Integer CommonDenominator::multiplier(const Integer& denominator) const {
  Integer result;
  mpz_divexact(raw(result), raw(value), raw(denominator));
  return result;
}

EnclosureVector over_one_denominator(std::span<const Rational> values) {
  long longest = 64;
  for (const Rational& x : values) longest = std::max(longest, bit_length(mpq_denref(raw(x))));
  Integer common = 1;
  for (const Rational& x : values) {
    mpz_lcm(raw(common), raw(common), mpq_denref(raw(x)));
    if (bit_length(common) > 4 * longest) return EnclosureVector(values);
  }
  EnclosureVector result(values.size());
  const Index scale = result.add_scale({common});
  Integer top;
  for (Index i = 0; i < result.size(); ++i) {
    mpz_divexact(raw(top), raw(common), mpq_denref(raw(values[i])));
    mpz_mul(raw(top), raw(top), mpq_numref(raw(values[i])));
    result.set(i, raw(top), scale);
  }
  return result;
}

EnclosureVector scaled_sum(const Rational& factor, const EnclosureVector& x,
                           const EnclosureVector& offset) {
  if (factor == 0) return offset;
  Graph diagonal{std::vector<Index>(x.size() + 1), std::vector<Index>(x.size())};
  std::iota(diagonal.first.begin(), diagonal.first.end(), 0);
  std::iota(diagonal.target.begin(), diagonal.target.end(), 0);
  const auto with = [&]<class Number>(const Number& top, const Number& bottom) {
    Entries<Number> entries{std::vector<Number>(x.size(), top),
                            std::vector<Number>(x.size(), bottom)};
    return apply(SparseMatrix(std::move(diagonal), x.size(), std::move(entries)), x, offset);
  };
  const Integer top = numerator(factor);
  const Integer bottom = denominator(factor);
  if (std::max(bit_length(top), bit_length(bottom)) > SparseMatrix::word_bits) {
    return with(top, bottom);
  }
  return with(static_cast<Word>(top), static_cast<Word>(bottom));
}

EnclosureVector operator+(const EnclosureVector& x, const EnclosureVector& y) {
  return scaled_sum(1, y, x);
}

EnclosureVector operator-(const EnclosureVector& x, const EnclosureVector& y) {
  return scaled_sum(-1, y, x);
}

EnclosureVector operator*(const EnclosureVector& x, const EnclosureVector& y) {
  const Rational x_size = y.is_exact() ? Rational(0) : x.magnitude();
  const Rational y_size = x.is_exact() ? Rational(0) : y.magnitude();
  EnclosureVector result(x.size());
  std::map<std::pair<Index, Index>, Index> known;
  Integer product;
  for (Index i = 0; i < x.size(); ++i) {
    if (is_exactly_zero(x, i) || is_exactly_zero(y, i)) continue;
    const auto [place, fresh] = known.try_emplace({x.scale_index(i), y.scale_index(i)});
    if (fresh) {
      const Scale& a = x.scale(i);
      const Scale& b = y.scale(i);
      const Integer radius =
          round_up(x_size * (b.radius * a.denominator) + y_size * (a.radius * b.denominator));
      place->second =
          result.add_scale({a.denominator * b.denominator, radius, lcm(a.primes, b.primes)});
    }
    mpz_mul(raw(product), x.numerator(i), y.numerator(i));
    result.set(i, raw(product), place->second);
  }
  return result;
}

EnclosureVector gather(const EnclosureVector& x, std::span<const Index> indices) {
  EnclosureVector result(indices.size());
  result.reserve_limbs(2 * indices.size());
  std::vector<Index> moved(x.scales().size(), no_index);
  moved[EnclosureVector::integers] = EnclosureVector::integers;
  for (Index i = 0; i < result.size(); ++i) {
    if (indices[i] == no_index) continue;
    Index& scale = moved[x.scale_index(indices[i])];
    if (scale == no_index) scale = result.add_scale(x.scale(indices[i]));
    result.set(i, x.numerator(indices[i]), scale);
  }
  return result;
}

EnclosureVector shortened(EnclosureVector x, const Accuracy& accuracy) {
  if (accuracy.is_exact()) return x;
  const long bits = std::max(*accuracy.bits, 0L) + 2;
  const Integer unit = Integer(1) << bits;
  EnclosureVector result(x.size());
  const Index scale = result.add_scale({unit, round_up(x.radius() * unit) + 1, 2});
  Integer top;
  for (Index i = 0; i < x.size(); ++i) {
    if (is_exactly_zero(x, i)) continue;
    mpz_mul_2exp(raw(top), x.numerator(i), bits);
    mpz_tdiv_q(raw(top), raw(top), raw(x.scale(i).denominator));
    result.set(i, raw(top), scale);
  }
  return result;
}

EnclosureVector centres(const EnclosureVector& x) {
  EnclosureVector result(x.size());
  for (const Scale& scale : std::span(x.scales()).subspan(1)) {
    result.add_scale({scale.denominator, 0, scale.primes});
  }
  for (Index i = 0; i < x.size(); ++i) result.set(i, x.numerator(i), x.scale_index(i));
  return result;
}

EnclosureVector from_doubles(std::span<const double> values, long exponent, long bits) {
  EnclosureVector result(values.size());
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  if (largest < 1e-280) return result;
  const auto shift = static_cast<int>(std::min(60L - std::ilogb(largest), bits + exponent));
  const double factor = std::ldexp(1.0, shift);
  const Index scale = result.add_scale({Integer(1) << std::max(shift - exponent, 0L), 0, 2});
  Integer top;
  for (Index i = 0; i < result.size(); ++i) {
    top = static_cast<Word>(values[i] * factor);
    if (exponent > shift) top <<= exponent - shift;
    result.set(i, raw(top), scale);
  }
  return result;
}

ExceedsBy::ExceedsBy(const EnclosureVector& x, Rational margin)
    : x_(x), margin_(std::move(margin)), rough_margin_(to_double(margin_)) {
  for (const Scale& scale : x.scales()) {
    scaled_margins_.push_back(margin_ == 0 ? Integer(0) : round_down(margin_ * scale.denominator));
  }
}

bool ExceedsBy::compare_long(Index i, Index j) {
  const Integer& below_i = x_.scale(i).denominator;
  const Integer& below_j = x_.scale(j).denominator;
  if (&below_i == &below_j || below_i == below_j) {
    if (mpz_cmp(x_.numerator(i), x_.numerator(j)) <= 0) return false;
    if (margin_.is_zero()) return true;
    mpz_sub(raw(left_), x_.numerator(i), x_.numerator(j));
    return left_ > scaled_margins_[x_.scale_index(i)];
  }
  // Each double is within a few units in its last place, which settles all but near ties.
  const double a = approximate(x_, i, 0);
  const double b = approximate(x_, j, 0);
  const double excess = a - b - rough_margin_;
  if (std::abs(excess) > 1e-12 * (std::abs(a) + std::abs(b) + rough_margin_) + 1e-290) {
    return excess > 0;
  }
  mpz_mul(raw(left_), x_.numerator(i), raw(below_j));
  mpz_submul(raw(left_), x_.numerator(j), raw(below_i));
  if (margin_.is_zero() || left_ <= 0) return left_ > 0;
  return left_ * denominator(margin_) > numerator(margin_) * below_i * below_j;
}

}  // namespace rloracle
