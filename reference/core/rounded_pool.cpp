#include "rloracle/core/rounded_pool.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "rloracle/core/number_text.hpp"

namespace rloracle {
namespace {

constexpr Index not_yet_rounded = std::numeric_limits<Index>::max();

/// With entries good to a relative η and a total within 2η of 1, the true sum is within 4η of 1.
/// The largest of up to 2^32 entries takes up the difference, a relative 2^34 η at most.
constexpr long balancing_bits = 36;

}  // namespace

RoundedPool::RoundedPool(const NumberPool& source, long bits, Formulas formulas)
    : source_(source),
      formulas_(formulas),
      tolerance_(power(2, 1 - bits - balancing_bits)),
      renumbered_(source.size(), not_yet_rounded) {
  std::vector<Real> numbers;
  numbers.reserve(source.size());
  for (Index i = 0; i < source.size(); ++i) numbers.push_back(source.real(i));
  values_ = approximations(numbers, bits + balancing_bits);
  shift_ = bits + balancing_bits;
  for (Index i = 0; i < source.size(); ++i) {
    if (!source.is_exact(i)) shift_ = std::max(shift_, bit_length(mpq_denref(raw(values_[i]))));
  }
  scaled_.reserve(source.size());
  for (const Rational& x : values_) scaled_.push_back((numerator(x) << shift_) / denominator(x));
}

Index RoundedPool::intern(Index old, const Rational& value) {
  const bool plain = formulas_ == dropped || (source_.is_exact(old) && value == source_[old]);
  return plain ? result_.intern(value) : result_.intern_stand_in(source_.real(old), value);
}

Index RoundedPool::entry(Index old) {
  if (renumbered_[old] == not_yet_rounded) renumbered_[old] = intern(old, values_[old]);
  return renumbered_[old];
}

bool RoundedPool::settle(std::span<Index> entries) {
  excess_ = -1;
  Integer scaled_total;
  for (const Index i : entries) {
    if (source_.is_exact(i) || source_.real(i).is_rational()) {
      excess_ += values_[i];
    } else {
      scaled_total += scaled_[i];
    }
  }
  if (scaled_total != 0) excess_ += fraction(scaled_total, Integer(1) << shift_);
  if (excess_ != 0 && (scaled_total == 0 || abs(excess_) > tolerance_)) return false;
  const Index* largest = &*std::ranges::max_element(
      entries, [&](Index i, Index j) { return scaled_[i] < scaled_[j]; });
  for (Index& i : entries) {
    i = &i == largest && excess_ != 0 ? intern(i, values_[i] - excess_) : entry(i);
  }
  return true;
}

std::string RoundedPool::complaint() const {
  return fmt::format("sum to 1 {} {}; they must sum to exactly 1, as x and 1 - x do",
                     excess_ > 0 ? '+' : '-', to_significant(abs(excess_), 3));
}

}  // namespace rloracle
