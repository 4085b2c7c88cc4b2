#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// A real number that can be had to any precision: a fraction, or a formula of known, nonzero sign.
/// Formulas share their parts, and a shared part is evaluated once, so a generator can make
/// hundreds of thousands of them from a few terms.
///
/// Whatever is plainly rational stays a fraction. Operations throw DomainError outside their
/// domain, and LimitError past the limits in docs/irrational-inputs.md.
class Real {
 public:
  struct Node;

  explicit Real(const Rational& value = 0);
  explicit Real(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  [[nodiscard]] bool is_rational() const;
  /// The fraction itself, or a formula's value to a relative error below 2^-136.
  [[nodiscard]] const Rational& nearby() const;
  [[nodiscard]] int sign() const { return nearby().sign(); }

  /// What parse_formula reads back as the same number.
  [[nodiscard]] std::string text() const;
  /// The same number, whose text is `spelling` unless it is rational.
  [[nodiscard]] Real spelt(std::string spelling) const;

  [[nodiscard]] std::size_t hash() const;
  [[nodiscard]] const Node& node() const { return *node_; }

 private:
  std::shared_ptr<const Node> node_;
};

/// Whether they are built alike. Formulas that are not may still be equal.
[[nodiscard]] bool same_formula(const Real& x, const Real& y);

[[nodiscard]] Real operator+(const Real& x, const Real& y);
[[nodiscard]] Real operator-(const Real& x, const Real& y);
[[nodiscard]] Real operator*(const Real& x, const Real& y);
[[nodiscard]] Real operator/(const Real& x, const Real& y);
[[nodiscard]] Real raised(const Real& base, const Real& exponent);
[[nodiscard]] Real square_root(const Real& x);
[[nodiscard]] Real exponential(const Real& x);
[[nodiscard]] Real logarithm(const Real& x);

/// Each number to a relative error below 2^-bits, proven by outward rounding. Fractions are
/// returned as they are; a formula's result has a power of two as its denominator.
[[nodiscard]] std::vector<Rational> approximations(std::span<const Real> numbers, long bits);

}  // namespace rloracle
