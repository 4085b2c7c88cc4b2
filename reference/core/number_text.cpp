#include "rloracle/core/number_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"
#include "rloracle/core/number_allowance.hpp"

namespace rloracle {
namespace {

constexpr std::size_t most_written_digits = 250'000;

std::string_view take_digits(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; });
  const std::string_view digits = text.substr(0, end - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool take_character(std::string_view& text, char character) {
  const bool found = text.starts_with(character);
  if (found) text.remove_prefix(1);
  return found;
}

bool take_minus(std::string_view& text) {
  return !take_character(text, '+') && take_character(text, '-');
}

std::optional<Rational> parse_decimal(std::string_view text) {
  const bool negative = take_minus(text);
  std::string digits(take_digits(text));
  long exponent = 0;
  if (take_character(text, '.')) {
    const std::string_view decimals = take_digits(text);
    digits += decimals;
    exponent = -std::ssize(decimals);
  }
  if (digits.empty()) return std::nullopt;
  if (take_character(text, 'e') || take_character(text, 'E')) {
    const bool downward = take_minus(text);
    const std::string_view written = take_digits(text);
    if (written.empty() || !text.empty()) return std::nullopt;
    long size = 0;
    const auto result = std::from_chars(written.data(), written.data() + written.size(), size);
    if (result.ec != std::errc{} || size > max_decimal_exponent) {
      throw LimitError(fmt::format("the exponent {} is past the limit of {}", quoted_text(written),
                                   max_decimal_exponent));
    }
    exponent += downward ? -size : size;
  }
  if (!text.empty()) return std::nullopt;
  if (digits.size() > most_written_digits) {
    throw LimitError(fmt::format("a number has {} digits, and the limit is {}; round it",
                                 digits.size(), most_written_digits));
  }
  NumberAllowance::spend(static_cast<double>(std::ssize(digits) + std::abs(exponent)));

  Rational result;
  mpz_set_str(mpq_numref(raw(result)), digits.c_str(), 10);
  if (negative) mpq_neg(raw(result), raw(result));
  if (exponent > 0) return result * power(10, exponent);
  mpz_ui_pow_ui(mpq_denref(raw(result)), 10, -exponent);
  mpq_canonicalize(raw(result));
  return result;
}

/// A quotient times 10^exponent, as a whole number. Nearest sends a tie away from 0.
Integer rounded(mpz_srcptr above, mpz_srcptr below, long exponent, Rounding rounding) {
  Integer top = power_of_ten(std::max(exponent, 0L));
  mpz_mul(raw(top), raw(top), above);
  Integer bottom = power_of_ten(std::max(-exponent, 0L));
  mpz_mul(raw(bottom), raw(bottom), below);
  if (rounding == Rounding::nearest) {
    top <<= 1;
    top.sign() < 0 ? top -= bottom : top += bottom;
    mpz_tdiv_q(raw(top), raw(top), raw(bottom <<= 1));
  } else {
    (rounding == Rounding::down ? mpz_fdiv_q : mpz_cdiv_q)(raw(top), raw(top), raw(bottom));
  }
  return top;
}

}  // namespace

std::optional<Rational> try_parse_number(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_decimal(text);
  const auto top = parse_decimal(text.substr(0, slash));
  const auto bottom = parse_decimal(text.substr(slash + 1));
  if (!top || !bottom || *bottom == 0) return std::nullopt;
  return *top / *bottom;
}

Rational parse_number(std::string_view text) {
  if (auto number = try_parse_number(text)) return std::move(*number);
  throw InputError(fmt::format("{} is not a number; write an integer, a decimal or a fraction",
                               quoted_text(text)));
}

std::string to_text(const Rational& x) { return x.str(); }

void append_decimal(std::string& text, mpz_srcptr scaled, std::size_t places) {
  const std::size_t start = text.size();
  text.resize(start + mpz_sizeinbase(scaled, 10) + 2);
  mpz_get_str(text.data() + start, 10, scaled);
  text.resize(start + std::strlen(text.c_str() + start));
  if (places == 0) return;
  const std::size_t first_digit = start + (mpz_sgn(scaled) < 0 ? 1 : 0);
  const std::size_t digits = text.size() - first_digit;
  if (digits <= places) text.insert(first_digit, places + 1 - digits, '0');
  text.insert(text.size() - places, 1, '.');
}

std::string scaled_decimal(mpz_srcptr scaled, std::size_t places) {
  std::string text;
  append_decimal(text, scaled, places);
  return text;
}

std::string to_decimal(const Rational& x, std::size_t places, Rounding rounding) {
  const Integer scaled =
      rounded(mpq_numref(raw(x)), mpq_denref(raw(x)), static_cast<long>(places), rounding);
  return scaled_decimal(raw(scaled), places);
}

std::string to_significant(const Rational& x, std::size_t digits) {
  return to_significant(mpq_numref(raw(x)), mpq_denref(raw(x)), digits);
}

std::string to_significant(mpz_srcptr numerator, mpz_srcptr positive_denominator,
                           std::size_t digits) {
  if (mpz_sgn(numerator) == 0) return "0";
  const long count = static_cast<long>(digits);
  const Integer too_long = power_of_ten(digits);
  // Starts at or just below the exponent of the leading digit, and rises until the digits fit.
  const auto least_bits =
      static_cast<double>(bit_length(numerator) - 1 - bit_length(positive_denominator));
  long exponent = std::lround(std::floor(least_bits * std::log10(2.0) - 1e-6));
  Integer scaled;
  for (;; ++exponent) {
    scaled = rounded(numerator, positive_denominator, count - 1 - exponent, Rounding::nearest);
    if (abs(scaled) < too_long) break;
  }
  if (exponent >= -5 && exponent < count) return scaled_decimal(raw(scaled), count - 1 - exponent);
  return fmt::format("{}e{}", scaled_decimal(raw(scaled), digits - 1), exponent);
}

}  // namespace rloracle
