#include "rloracle/core/number_pool.hpp"

#include <algorithm>

namespace rloracle {

Index NumberPool::intern(const Rational& value) {
  const std::size_t hash = std::hash<Rational>{}(value);
  for (auto [place, end] = by_hash_.equal_range(hash); place != end; ++place) {
    if (mpq_equal(raw(values_[place->second]), raw(value)) != 0) return place->second;
  }
  by_hash_.emplace(hash, size());
  values_.push_back(value);
  return size() - 1;
}

std::vector<double> NumberPool::doubles() const {
  std::vector<double> result(size());
  std::ranges::transform(values_, result.begin(), [](const Rational& x) { return to_double(x); });
  return result;
}

}  // namespace rloracle
