#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "rloracle/core/enclosure.hpp"

namespace rloracle {

enum class ClaimVerdict { exact, rounded, holds, floating_point, tie, cut_short, wrong, undecided };

/// In JSON and in Python, in the order of the enumeration.
inline constexpr std::array<std::string_view, 8> claim_verdict_names = {
    "exact", "rounded", "holds", "floating_point", "tie", "cut_short", "wrong", "undecided"};

/// Whether no reader would think twice about the figure.
[[nodiscard]] constexpr bool agrees(ClaimVerdict verdict) { return verdict < ClaimVerdict::tie; }

/// The text after a leading "<", "about" or the like.
[[nodiscard]] std::string_view without_relation(std::string_view printed);

/// A number as a page shows it: its digits say how closely it claims to be the truth.
class PrintedFigure {
 public:
  /// Throws InputError unless the text is a decimal or a fraction, or a bound such as "< -44".
  explicit PrintedFigure(std::string_view printed);

  [[nodiscard]] const Rational& value() const { return value_; }
  /// Of the last digit: 2 for "3.14", and -2 for "1.7e3".
  [[nodiscard]] long places() const { return places_; }

  /// The verdict that every member of the enclosure gives, or else `undecided`.
  [[nodiscard]] ClaimVerdict verdict(const Enclosure& truth) const;
  /// Whether every member rounds to this figure. No enclosure can show more if one is the figure.
  [[nodiscard]] bool is_rounding_of(const Enclosure& truth) const;

 private:
  [[nodiscard]] ClaimVerdict verdict_at(const Rational& truth) const;
  /// The truths at which the verdict can change.
  [[nodiscard]] std::vector<Rational> turning_points() const;

  Rational value_;
  long places_ = 0;
  /// Of the last digit; 0 for a fraction, which claims to be exact.
  Rational unit_;
  /// How far a program that printed a whole double may be off; 0 for a shorter figure.
  Rational float_error_;
  /// For a bound, the sign that truth - value is claimed to have.
  int side_ = 0;
  bool strict_ = false;
  bool minus_ = false;
};

}  // namespace rloracle
