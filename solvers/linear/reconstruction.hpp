#pragma once

#include <optional>

#include "rloracle/core/numbers.hpp"

namespace rloracle::linear {

/// Guards against taking chance for a fraction. A false one is only a waste: answers are verified.
inline constexpr long reconstruction_margin = 20;

/// The denominator of the fraction within 2^(noise_bits - exponent) of scaled / 2^exponent. It is
/// found whenever twice its length is at most exponent - noise_bits - reconstruction_margin.
[[nodiscard]] std::optional<Integer> reconstruct_denominator(const Integer& scaled, long exponent,
                                                             long noise_bits);

}  // namespace rloracle::linear
