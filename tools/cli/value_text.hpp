#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rloracle/core/solution.hpp"

// Numbers for people to read.
namespace rloracle::cli {

inline constexpr long shown_digits = 10;

/// "3.5", "-17/13 ≈ -1.307692308", or "≈ 8.789291863" where the fraction is long.
[[nodiscard]] std::string readable(const Rational& x);

/// The decimal places to show of enclosures; empty for an exact solution.
[[nodiscard]] std::optional<long> shown_places(const Question& question, const Solution& solution);

/// A table's column: the heading, and each value readably or rounded to `places`.
[[nodiscard]] std::vector<std::string> value_cells(std::string_view heading,
                                                   const EnclosureVector& values,
                                                   std::optional<long> places);

}  // namespace rloracle::cli
