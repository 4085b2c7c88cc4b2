#pragma once

namespace rloracle {

/// Infers from numbers that were read from text how coarsely they may have been printed, whether to
/// so many places or to so many significant digits.
class PrintedDigits {
 public:
  void see(double number);

  /// The most that printing can have moved a number of this size. Whole numbers are taken to have
  /// had two places or three digits, since trailing zeros cannot be seen.
  [[nodiscard]] double error(double magnitude) const;
  /// A bound on the root-mean-square error of numbers of this root-mean-square size, seen or not.
  /// It assumes no digit that was not seen.
  [[nodiscard]] double typical_error(double size) const;
  /// Whether whole numbers up to this size were printed in full.
  [[nodiscard]] bool shows_units(double largest) const;
  /// Whether no number had more than two significant digits, as is usual when they are typed.
  [[nodiscard]] bool all_short() const { return significant_ <= 2; }
  [[nodiscard]] bool all_whole() const { return places_ == 0; }

 private:
  int places_ = 0;
  int significant_ = 0;
};

}  // namespace rloracle
