#include "rloracle/core/number_pool.hpp"

#include <algorithm>

namespace rloracle {

Index NumberPool::intern(const Rational& value) {
  const std::size_t hash = std::hash<Rational>{}(value);
  for (auto [place, end] = by_hash_.equal_range(hash); place != end; ++place) {
    const Index i = place->second;
    if (mpq_equal(raw(values_[i]), raw(value)) != 0 && is_exact(i)) return i;
  }
  by_hash_.emplace(hash, size());
  values_.push_back(value);
  return size() - 1;
}

Index NumberPool::intern_real(const Real& number) {
  return number.is_rational() ? intern(number.nearby()) : intern_stand_in(number, number.nearby());
}

Index NumberPool::intern_stand_in(const Real& number, const Rational& value) {
  const std::size_t hash = number.hash() ^ (3 * std::hash<Rational>{}(value));
  for (auto [place, end] = by_hash_.equal_range(hash); place != end; ++place) {
    const Index i = place->second;
    if (!is_exact(i) && same_formula(*reals_[i], number) && values_[i] == value) return i;
  }
  by_hash_.emplace(hash, size());
  reals_.resize(size());
  reals_.emplace_back(number);
  values_.push_back(value);
  return size() - 1;
}

std::vector<double> NumberPool::doubles() const {
  std::vector<double> result(size());
  std::ranges::transform(values_, result.begin(), [](const Rational& x) { return to_double(x); });
  return result;
}

}  // namespace rloracle
