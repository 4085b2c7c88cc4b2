#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// The largest power of ten that a number's text may carry, in either direction.
inline constexpr long max_decimal_exponent = 100'000;

/// Reads an integer, a decimal with an optional exponent, or a quotient of two of those, exactly:
/// "0.1" is 1/10. Empty for any other text, "1/0" included. Throws LimitError on a huge exponent.
[[nodiscard]] std::optional<Rational> try_parse_number(std::string_view text);

/// As try_parse_number, but throws InputError.
[[nodiscard]] Rational parse_number(std::string_view text);

/// "7/2", or "5" for an integer.
[[nodiscard]] std::string to_text(const Rational& x);

enum class Rounding { down, up, nearest };

/// Exactly `places` digits after the point. `nearest` takes a tie away from zero.
[[nodiscard]] std::string to_decimal(const Rational& x, std::size_t places,
                                     Rounding rounding = Rounding::nearest);

/// The text of scaled / 10^places, with exactly `places` digits after the point.
[[nodiscard]] std::string scaled_decimal(mpz_srcptr scaled, std::size_t places);
void append_decimal(std::string& text, mpz_srcptr scaled, std::size_t places);

/// Rounded to `digits` significant digits, for people; takes an exponent far from 1.
[[nodiscard]] std::string to_significant(const Rational& x, std::size_t digits);
[[nodiscard]] std::string to_significant(mpz_srcptr numerator, mpz_srcptr positive_denominator,
                                         std::size_t digits);

}  // namespace rloracle
