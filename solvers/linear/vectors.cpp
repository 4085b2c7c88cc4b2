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

int compare_midpoints(const EnclosureVector& x, Index i, const EnclosureVector& y, Index j) {
  const auto sign_of = [](int order) { return static_cast<int>(order > 0) - (order < 0 ? 1 : 0); };
  const Integer& x_below = x.scale(i).denominator;
  const Integer& y_below = y.scale(j).denominator;
  if (&x_below == &y_below || x_below == y_below) {
    return sign_of(mpz_cmp(x.numerator(i), y.numerator(j)));
  }
  // Each double is within a few units in its last place, which settles all but near ties.
  const double a = approximate_ratio(x.numerator(i), raw(x_below));
  const double b = approximate_ratio(y.numerator(j), raw(y_below));
  if (std::abs(a - b) > 1e-12 * (std::abs(a) + std::abs(b)) + 1e-290) return a > b ? 1 : -1;
  thread_local Integer left;
  thread_local Integer right;
  mpz_mul(raw(left), x.numerator(i), raw(y_below));
  mpz_mul(raw(right), y.numerator(j), raw(x_below));
  return sign_of(left.compare(right));
}

}  // namespace rloracle
