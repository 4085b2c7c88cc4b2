#pragma once

#include "rloracle/dense/dense.hpp"
#include "rloracle/rules/gaussian_policy.hpp"

namespace rloracle::gaussian {

using dense::add_multiple;
using dense::dot;
using dense::product;
using dense::transposed;

[[nodiscard]] inline Rows zeros(std::size_t height, std::size_t width) {
  Rows rows(height, Numbers(width));
  return rows;
}

/// a += factor b, where b may be a's upper left corner.
inline void add_scaled(Rows& a, const Rational& factor, const Rows& b) {
  for (std::size_t i = 0; i < b.size(); ++i) add_multiple(a[i], factor, b[i]);
}

/// m'c m.
[[nodiscard]] inline Rows congruent(const Rows& c, const Rows& m) {
  return product(transposed(m), product(c, m));
}

[[nodiscard]] inline Rows symmetric_part(const Rows& a) {
  Rows result = zeros(a.size(), a.size());
  add_scaled(result, fraction(1, 2), a);
  add_scaled(result, fraction(1, 2), transposed(a));
  return result;
}

/// Throws LimitError, with the remedy, if so many operations would take more than some seconds on
/// fractions that are `growth` times as long as the task's numbers.
void require_affordable(const Regulator& task, double operations, double growth,
                        std::string_view remedy);

}  // namespace rloracle::gaussian
