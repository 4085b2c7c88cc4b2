#include "rloracle/core/enclosure.hpp"

#include <algorithm>

#include "rloracle/core/errors.hpp"

namespace rloracle {

Enclosure Enclosure::rounded_outward(long bits) const {
  const Rational scale = power(2, bits);
  return {round_down(lower * scale) / scale, round_up(upper * scale) / scale};
}

Enclosure operator-(const Enclosure& x) { return {-x.upper, -x.lower}; }

Enclosure operator+(const Enclosure& x, const Enclosure& y) {
  if (x.is_exact() && y.is_exact()) return x.lower + y.lower;
  return {x.lower + y.lower, x.upper + y.upper};
}

Enclosure operator-(const Enclosure& x, const Enclosure& y) { return x + -y; }

Enclosure operator*(const Enclosure& x, const Enclosure& y) {
  if (x.is_exact()) {
    if (y.is_exact()) return x.lower * y.lower;
    if (x.lower >= 0) return {x.lower * y.lower, x.lower * y.upper};
    return {x.lower * y.upper, x.lower * y.lower};
  }
  const Enclosure low = Enclosure(x.lower) * y;
  const Enclosure high = Enclosure(x.upper) * y;
  return {std::min(low.lower, high.lower), std::max(low.upper, high.upper)};
}

Enclosure operator/(const Enclosure& x, const Enclosure& y) {
  if (y.contains(0)) throw DomainError("division by a number that may be zero");
  return x * Enclosure(1 / y.upper, 1 / y.lower);
}

}  // namespace rloracle
