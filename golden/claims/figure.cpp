#include "rloracle/claims/figure.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"

namespace rloracle {
namespace {

struct Relation {
  std::string_view text;
  int side;
  bool strict;
};

/// The last one starts every text.
constexpr std::array<Relation, 10> relations = {{{"<=", -1, false},
                                                 {">=", 1, false},
                                                 {"≤", -1, false},
                                                 {"≥", 1, false},
                                                 {"<", -1, true},
                                                 {">", 1, true},
                                                 {"≈", 0, false},
                                                 {"~", 0, false},
                                                 {"about", 0, false},
                                                 {"", 0, false}}};

/// A figure this long shows a whole double, whose last digits are the noise of its arithmetic.
constexpr std::size_t digits_of_a_double = 15;
constexpr long trusted_digits = 13;

const Relation& relation_of(std::string_view printed) {
  printed = trimmed(printed);
  return *std::ranges::find_if(
      relations, [&](const Relation& entry) { return printed.starts_with(entry.text); });
}

}  // namespace

std::string_view without_relation(std::string_view printed) {
  return trimmed(trimmed(printed).substr(relation_of(printed).text.size()));
}

PrintedFigure::PrintedFigure(std::string_view printed)
    : side_(relation_of(printed).side), strict_(relation_of(printed).strict) {
  std::string text = plain_number(without_relation(printed)).text;
  const std::optional<Rational> number = try_parse_number(text);
  if (!number) {
    throw InputError(fmt::format("{} is not a figure; write a decimal, a fraction or a bound",
                                 quoted_text(printed)));
  }
  value_ = *number;
  minus_ = text.starts_with('-');
  if (text.find('/') != text.npos) return;

  const std::size_t end = std::min(text.find_first_of("eE"), text.size());
  const std::size_t point = std::min(text.find('.'), end - 1);
  places_ = static_cast<long>(end - 1 - point);
  if (end < text.size()) places_ -= std::stol(text.substr(end + 1));
  unit_ = power(10, -places_);
  if (abs(value_) >= unit_ * power_of_ten(digits_of_a_double - 1)) {
    float_error_ = abs(value_) * power(10, -trusted_digits);
  }
}

ClaimVerdict PrintedFigure::verdict_at(const Rational& truth) const {
  using enum ClaimVerdict;
  const Rational excess = truth - value_;
  if (side_ != 0) return excess.sign() == side_ || (excess == 0 && !strict_) ? holds : wrong;
  if (excess == 0) return exact;
  const Rational error = abs(excess);
  if (2 * error < unit_) return rounded;
  if (2 * error == unit_) return tie;
  if (error <= float_error_) return floating_point;
  // What cancellation leaves of 0 has no size of its own to be measured by.
  if (truth == 0 && float_error_ != 0 && error <= power(10, -trusted_digits)) return floating_point;
  const bool toward_zero = minus_ ? excess < 0 : excess > 0 || value_ == 0;
  return toward_zero && error < unit_ ? cut_short : wrong;
}

std::vector<Rational> PrintedFigure::turning_points() const {
  std::vector<Rational> points;
  points.reserve(10);
  points.push_back(value_);
  if (side_ != 0) return points;
  const Rational half_unit = unit_ / 2;
  for (const Rational* distance : {&half_unit, &unit_, &float_error_}) {
    if (distance->is_zero()) continue;
    points.push_back(value_ - *distance);
    points.push_back(value_ + *distance);
  }
  points.emplace_back(0);
  return points;
}

ClaimVerdict PrintedFigure::verdict(const Enclosure& truth) const {
  if (truth.is_exact()) return verdict_at(truth.lower);
  // The verdict is constant between turning points, so one member of each stretch speaks for it.
  std::vector<Rational> points = turning_points();
  std::erase_if(points, [&](const Rational& point) { return !truth.contains(point); });
  if (points.empty()) return verdict_at(truth.lower);
  points.insert(points.end(), {truth.lower, truth.upper});
  std::ranges::sort(points);
  const ClaimVerdict first = verdict_at(points[0]);
  for (std::size_t k = 1; k < points.size(); ++k) {
    if (verdict_at(points[k]) != first || verdict_at((points[k - 1] + points[k]) / 2) != first) {
      return ClaimVerdict::undecided;
    }
  }
  return first;
}

bool PrintedFigure::is_rounding_of(const Enclosure& truth) const {
  return side_ == 0 && 2 * (truth - value_).magnitude() < unit_;
}

}  // namespace rloracle
