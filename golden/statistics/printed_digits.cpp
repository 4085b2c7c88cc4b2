#include "rloracle/statistics/printed_digits.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace rloracle {

void PrintedDigits::see(double number) {
  if (!std::isfinite(number) || number == 0) return;
  std::array<char, 32> text{};  // the shortest d.ddde±x that reads back the same
  const auto write = [&](auto value) {
    std::to_chars(text.data(), &text.back(), std::abs(value), std::chars_format::scientific);
  };
  // A float32 that was rounded to 0.23 may be printed as 0.23000000417232513.
  const bool is_float = std::abs(number) < 1e38 && static_cast<float>(number) == number;
  is_float ? write(static_cast<float>(number)) : write(number);
  const char* exponent = std::find(text.data(), &text.back(), 'e');
  const int digits = std::max(1, static_cast<int>(exponent - text.data()) - 1);
  significant_ = std::max(significant_, digits);
  places_ =
      std::max(places_, digits - 1 - static_cast<int>(std::strtol(exponent + 1, nullptr, 10)));
}

double PrintedDigits::error(double magnitude) const {
  const int places = all_whole() ? 2 : places_;
  const int significant = std::max(significant_, all_whole() ? 3 : 2);
  const double leading = std::floor(std::log10(magnitude));
  return 0.5 * std::pow(10, std::max<double>(-places, leading + 1 - significant));
}

double PrintedDigits::typical_error(double size) const {
  return std::max(0.5 * std::pow(10, -places_),
                  5 * std::pow(10, -std::max(significant_, 1)) * size);
}

bool PrintedDigits::shows_units(double largest) const {
  return largest < std::pow(10, significant_);
}

}  // namespace rloracle
