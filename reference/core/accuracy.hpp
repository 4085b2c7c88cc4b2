#pragma once

#include <limits>
#include <optional>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// How closely a solver must pin its results down.
struct Accuracy {
  /// Results are within 2^-bits of the truth; without it they are exact.
  std::optional<long> bits;
  /// Exact solving gives up when its denominators, summed over the states, need more bits.
  double size_limit = std::numeric_limits<double>::infinity();

  [[nodiscard]] static Accuracy exact() { return {}; }
  /// Leaves room to round the ends outward to `count` + 1 places and stay within 10^-count.
  [[nodiscard]] static Accuracy digits(long count) { return {count * 33'220 / 10'000 + 3}; }

  [[nodiscard]] bool is_exact() const { return !bits; }
  /// The largest half-width allowed.
  [[nodiscard]] Rational radius() const { return bits ? power(2, -*bits) : Rational(0); }
  [[nodiscard]] Accuracy finer(long extra_bits) const {
    return bits ? Accuracy{*bits + extra_bits} : *this;
  }
};

}  // namespace rloracle
