#include "rloracle/cli/value_text.hpp"

#include <utility>

#include "rloracle/core/number_text.hpp"

namespace rloracle::cli {
namespace {

constexpr long short_denominator_bits = 30;

/// Whether the denominator is short in lowest terms. Euclid's algorithm then ends within a few
/// steps, since its quotients build that denominator, so a long one costs no gcd.
bool cancels_to_short(mpz_srcptr top, const Integer& bottom) {
  Integer larger = bottom;
  Integer rest;
  mpz_fdiv_r(raw(rest), top, raw(larger));
  Integer quotient;
  for (std::uint64_t built = 1, before = 0; !rest.is_zero(); rest.swap(larger)) {
    if (bit_length(larger) - bit_length(rest) > short_denominator_bits) return false;
    mpz_tdiv_qr(raw(quotient), raw(larger), raw(larger), raw(rest));
    before = std::exchange(built, mpz_get_ui(raw(quotient)) * built + before);
    if (built >> short_denominator_bits != 0) return false;
  }
  return true;
}

}  // namespace

std::string readable(const Rational& x) {
  const bool is_short =
      bit_length(mpq_numref(raw(x))) <= 50 && bit_length(denominator(x)) <= short_denominator_bits;
  if (is_short && 1'000'000'000 % denominator(x) == 0) {
    std::string text = to_decimal(x, 9);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text;
  }
  const std::string decimal = "≈ " + to_significant(x, shown_digits);
  return is_short && to_text(x).size() <= 14 ? to_text(x) + " " + decimal : decimal;
}

std::vector<std::string> value_cells(std::string_view heading, const EnclosureVector& values,
                                     std::optional<long> places) {
  std::vector<std::string> cells = {std::string(heading)};
  if (!places) {
    for (Index i = 0; i < values.size(); ++i) {
      const Integer& bottom = values.scale(i).denominator;
      const IntegerView top = values.numerator(i);
      cells.push_back(cancels_to_short(top, bottom)
                          ? readable(values[i].midpoint())
                          : "≈ " + to_significant(top, raw(bottom), shown_digits));
    }
    return cells;
  }
  const Integer twice_unit = 2 * power_of_ten(*places);
  Integer scaled;
  for (Index i = 0; i < values.size(); ++i) {
    mpz_mul(raw(scaled), values.numerator(i), raw(twice_unit));
    mpz_fdiv_q(raw(scaled), raw(scaled), raw(values.scale(i).denominator));
    mpz_cdiv_q_2exp(raw(scaled), raw(scaled), 1);
    cells.push_back(scaled_decimal(raw(scaled), *places));
  }
  return cells;
}

std::optional<long> shown_places(const Question& question, const Solution& solution) {
  if (!solution.digits) return std::nullopt;
  return question.digits.value_or(shown_digits);
}

}  // namespace rloracle::cli
