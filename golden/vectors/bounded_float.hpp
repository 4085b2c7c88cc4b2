#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace rloracle::vectors {

/// The unit roundoffs.
inline constexpr double float32_unit = 0x1p-24;
inline constexpr double float64_unit = 0x1p-53;

/// A number worked to 192 bits, with a bound on how far a program that works the same expression
/// in floats can be from it. The bound counts unit roundoffs, so one serves float32, float64 and
/// the 192 bits themselves. It allows a sum's terms in any order, and a factor inside or outside a
/// sum (Higham, Accuracy and Stability, lemma 3.1 and section 4.2).
class BoundedFloat {
 public:
  /// A number that comes with this many roundings; a constant has none.
  BoundedFloat(double x = 0, double roundings = 0);

  /// The nearest double.
  [[nodiscard]] double value() const { return nearest_; }
  /// The same expression over absolute values.
  [[nodiscard]] double size() const { return size_; }
  /// In unit roundoffs. It is infinite where float32 might meet a pole or a jump.
  [[nodiscard]] double error() const { return error_ + (terms_ - 1) * size_; }
  /// Whether float32 holds every partial result, in any order.
  [[nodiscard]] bool exact() const { return grain_ > 0; }

  friend BoundedFloat operator-(BoundedFloat x);
  friend BoundedFloat operator+(const BoundedFloat& a, const BoundedFloat& b);
  friend BoundedFloat operator-(const BoundedFloat& a, const BoundedFloat& b) { return a + -b; }
  friend BoundedFloat operator*(const BoundedFloat& a, const BoundedFloat& b);
  friend BoundedFloat operator/(const BoundedFloat& a, const BoundedFloat& b);
  friend bool operator<(const BoundedFloat& a, const BoundedFloat& b);

  friend BoundedFloat exp(const BoundedFloat& x);
  friend BoundedFloat log(const BoundedFloat& x);
  friend BoundedFloat sqrt(const BoundedFloat& x);
  friend BoundedFloat tanh(const BoundedFloat& x);
  /// Of a constant.
  friend BoundedFloat acos(const BoundedFloat& x);
  friend BoundedFloat max(const BoundedFloat& a, const BoundedFloat& b);
  friend BoundedFloat min(const BoundedFloat& a, const BoundedFloat& b) { return -max(-a, -b); }
  friend BoundedFloat if_less(const BoundedFloat& a, const BoundedFloat& b,
                              const BoundedFloat& then, const BoundedFloat& otherwise);
  /// Each term is worked out before it joins the sum.
  friend BoundedFloat total_of(std::span<const BoundedFloat> terms);

 private:
  struct Digits;

  [[nodiscard]] BoundedFloat settled() const;
  [[nodiscard]] BoundedFloat covering(const BoundedFloat& other) const;
  [[nodiscard]] bool near(const BoundedFloat& other) const;
  /// Of a function's result, given a bound on the function's slope around its argument.
  BoundedFloat& bound_image(const BoundedFloat& argument, double slope);
  void set_grain(double grain);

  std::array<unsigned long, 24 / sizeof(unsigned long)> limbs_{};
  long exponent_ = 0;
  int kind_ = 0;

  double nearest_ = 0;
  double size_ = 0;
  /// Without the additions of the outermost sum, whose order is still open.
  double error_ = 0;
  double terms_ = 1;
  /// A power of two that divides every partial result, or 0.
  double grain_ = 0;
};

}  // namespace rloracle::vectors
