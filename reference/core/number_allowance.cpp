#include "rloracle/core/number_allowance.hpp"

#include <cmath>
#include <limits>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"

namespace rloracle {
namespace {

/// Any double is shorter, even in full.
constexpr double most_free_digits = 2'000;
constexpr double most_spent_digits = 5e7;

thread_local NumberAllowance* open_allowance = nullptr;

}  // namespace

NumberAllowance::NumberAllowance() {
  if (open_allowance == nullptr) open_allowance = this;
}

NumberAllowance::~NumberAllowance() {
  if (open_allowance == this) open_allowance = nullptr;
}

void NumberAllowance::spend(double digits) {
  if (digits <= most_free_digits || open_allowance == nullptr) return;
  open_allowance->spent_ += digits;
  if (open_allowance->spent_ <= most_spent_digits) return;
  throw LimitError(
      "by here the long numbers and formulas take over 50 million digits to work out; write "
      "fewer digits, and 0 for what is negligible");
}

std::optional<double> beyond_doubles(std::string_view text) {
  constexpr std::size_t longest_mantissa = 500;
  const std::size_t mark = text.find_first_of("eE");
  if (mark > longest_mantissa || text.find('/') != text.npos) return std::nullopt;
  std::string_view exponent = text.substr(mark + 1);
  const bool downward = exponent.starts_with('-');
  if (downward || exponent.starts_with('+')) exponent.remove_prefix(1);
  if (exponent.size() < 4 || exponent[0] == '0' ||
      exponent.find_first_not_of("0123456789") != exponent.npos) {
    return std::nullopt;
  }
  const std::optional<Rational> mantissa = try_parse_number(text.substr(0, mark));
  if (!mantissa) return std::nullopt;
  const double size = downward || *mantissa == 0 ? 0 : std::numeric_limits<double>::infinity();
  return std::copysign(size, mantissa->sign());
}

}  // namespace rloracle
