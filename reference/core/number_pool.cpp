#include "rloracle/core/number_pool.hpp"

#include <algorithm>

namespace rloracle {

Index NumberPool::intern(const Rational& value) {
  const std::size_t hash = std::hash<Rational>{}(value);
  const auto is_it = [&](Index i) {
    return mpq_equal(raw(values_[i]), raw(value)) != 0 && is_exact(i);
  };
  if (const std::optional<Index> known = by_hash_.find(hash, is_it)) return *known;
  by_hash_.add(hash, size());
  values_.push_back(value);
  return size() - 1;
}

Index NumberPool::intern_real(const Real& number) {
  return number.is_rational() ? intern(number.nearby()) : intern_stand_in(number, number.nearby());
}

Index NumberPool::intern_stand_in(const Real& number, const Rational& value) {
  const std::size_t hash = number.hash() ^ (3 * std::hash<Rational>{}(value));
  const auto is_it = [&](Index i) {
    return !is_exact(i) && same_formula(*reals_[i], number) && values_[i] == value;
  };
  if (const std::optional<Index> known = by_hash_.find(hash, is_it)) return *known;
  by_hash_.add(hash, size());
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
