#pragma once

#include <utility>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// A number proven to lie in [lower, upper]; the ends are equal when it is known exactly.
/// Arithmetic on enclosures contains every result of arithmetic on their members.
struct Enclosure {
  Rational lower;
  Rational upper;

  Enclosure() = default;
  Enclosure(const Rational& exact) : lower(exact), upper(exact) {}
  Enclosure(int exact) : lower(exact), upper(exact) {}
  Enclosure(Rational least, Rational most) : lower(std::move(least)), upper(std::move(most)) {}

  [[nodiscard]] bool is_exact() const { return lower == upper; }
  [[nodiscard]] Rational midpoint() const { return is_exact() ? lower : (lower + upper) / 2; }
  [[nodiscard]] Rational width() const { return upper - lower; }
  /// The largest absolute value of a member.
  [[nodiscard]] Rational magnitude() const { return upper > -lower ? upper : -lower; }
  [[nodiscard]] bool contains(const Enclosure& other) const {
    return lower <= other.lower && other.upper <= upper;
  }
  [[nodiscard]] bool overlaps(const Enclosure& other) const {
    return lower <= other.upper && other.lower <= upper;
  }
  [[nodiscard]] Enclosure widened(const Rational& radius) const {
    return {lower - radius, upper + radius};
  }
  /// With its ends moved outward to multiples of 2^-bits, which keeps long recursions short.
  [[nodiscard]] Enclosure rounded_outward(long bits) const;

  friend bool operator==(const Enclosure&, const Enclosure&) = default;
};

[[nodiscard]] Enclosure operator-(const Enclosure& x);
[[nodiscard]] Enclosure operator+(const Enclosure& x, const Enclosure& y);
[[nodiscard]] Enclosure operator-(const Enclosure& x, const Enclosure& y);
[[nodiscard]] Enclosure operator*(const Enclosure& x, const Enclosure& y);
/// Throws DomainError if y contains 0.
[[nodiscard]] Enclosure operator/(const Enclosure& x, const Enclosure& y);
inline Enclosure& operator+=(Enclosure& x, const Enclosure& y) { return x = x + y; }
inline Enclosure& operator-=(Enclosure& x, const Enclosure& y) { return x = x - y; }

}  // namespace rloracle
