#pragma once

#include "rloracle/core/enclosure.hpp"

// Each contains the function of every member, and rounds outward to `bits` significant bits.

namespace rloracle {

/// Throws LimitError past an argument of a million.
[[nodiscard]] Enclosure exponential(const Enclosure& x, long bits);
/// Throws DomainError unless every member is positive.
[[nodiscard]] Enclosure logarithm(const Enclosure& x, long bits);
/// Throws DomainError if a member is negative.
[[nodiscard]] Enclosure square_root(const Enclosure& x, long bits);

}  // namespace rloracle
