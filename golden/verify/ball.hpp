#pragma once

#include "rloracle/format/golden.hpp"

namespace rloracle::verifier {

/// The numbers (middle ± radius) / denominator, with a positive denominator. Each operation's
/// result contains all results on members, and is exact if its arguments are.
///
/// Nothing is put in lowest terms. A sum takes the least common denominator, which is cheap, since
/// the long denominators of one solution differ by short factors.
struct Ball {
  Integer middle;
  Integer radius;
  Integer denominator = 1;

  [[nodiscard]] static Ball of(const Rational& x);
  [[nodiscard]] static Ball of(const StatedNumber& x);
  /// From the lower end of `least` to the upper end of `most`.
  [[nodiscard]] static Ball between(const Ball& least, const Ball& most);

  [[nodiscard]] bool is_zero() const { return middle.is_zero() && radius.is_zero(); }
  [[nodiscard]] Ball lower() const { return {middle - radius, 0, denominator}; }
  [[nodiscard]] Ball upper() const { return {middle + radius, 0, denominator}; }
  /// The largest absolute value of a member.
  [[nodiscard]] Ball magnitude() const& { return Ball(*this).magnitude(); }
  [[nodiscard]] Ball magnitude() && {
    mpz_abs(raw(middle), raw(middle));
    middle += radius;
    radius = 0;
    return std::move(*this);
  }
  /// Numbers with the sign of the least member, and of the greatest.
  [[nodiscard]] int lower_sign() const { return middle.compare(radius); }
  [[nodiscard]] int upper_sign() const {
    return middle.sign() > 0 ? 1 : mpz_cmpabs(raw(radius), raw(middle));
  }

  /// Makes it 0, and keeps its memory for the next sum.
  void clear() {
    middle = 0;
    radius = 0;
  }
  /// Adds weight · x.
  void add(const Rational& weight, const Ball& x);
  void add(const Rational& weight, const Rational& x);
  void add_product(const Ball& x, const Ball& y);
  Ball& operator+=(const Ball& x);
  Ball& operator-=(const Ball& x);
  Ball& operator*=(const Rational& factor);

  /// Moves the ends outward, if need be, to multiples of 1 / grid.
  void round_to(const Integer& grid);
};

[[nodiscard]] inline Ball operator+(Ball x, const Ball& y) { return std::move(x += y); }
[[nodiscard]] inline Ball operator-(Ball x, const Ball& y) { return std::move(x -= y); }
[[nodiscard]] inline Ball operator*(const Rational& factor, Ball x) {
  return std::move(x *= factor);
}
[[nodiscard]] Ball operator*(const Ball& x, const Ball& y);
/// All members of x must be positive.
[[nodiscard]] Ball reciprocal(const Ball& x);
[[nodiscard]] Ball larger(const Ball& x, const Ball& y);

/// The sign of a / b - c / d, for positive b and d.
[[nodiscard]] int compare(const Integer& a, const Integer& b, const Integer& c, const Integer& d);
/// Whether no member of x exceeds a member of y.
[[nodiscard]] bool at_most(const Ball& x, const Ball& y);

}  // namespace rloracle::verifier
