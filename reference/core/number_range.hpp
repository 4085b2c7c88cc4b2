#pragma once

#include <optional>
#include <string>

#include <fmt/format.h>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// The numbers from 0, or above it, that a setting may take.
struct NumberRange {
  bool has_zero;
  std::optional<int> most;

  [[nodiscard]] bool contains(const Rational& x) const {
    return (has_zero ? x >= 0 : x > 0) && (!most || x <= *most);
  }
  /// "from 0 to 1", or "above 0 and at most 1".
  [[nodiscard]] std::string text() const {
    const std::string least = has_zero ? "from 0" : "above 0";
    return most ? fmt::format("{} {} {}", least, has_zero ? "to" : "and at most", *most) : least;
  }
};

inline constexpr NumberRange zero_to_one{true, 1};

[[nodiscard]] constexpr NumberRange above_zero(std::optional<int> most = std::nullopt) {
  return {false, most};
}

}  // namespace rloracle
