#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

namespace rloracle {

/// A number of the reference, with how far the same number of a correct program can be from it:
/// Σ weight × (the error of a table's entry), plus at most `slack`. Keeping the entries apart lets
/// V + α (target - V) shrink the error of V, as it really does.
struct TrackedNumber {
  struct Term {
    std::size_t entry;
    double weight;
    /// On the entry's error.
    double bound;
  };

  double value;
  /// The same expression over absolute values. Whatever the order of its operations, k roundings in
  /// a row move it by about k u size at most (Higham, Accuracy and Stability, lemma 3.1).
  double size;
  double slack = 0;

  explicit TrackedNumber(double exact, double error = 0)
      : value(exact), size(std::abs(exact) + error), slack(error) {}
  [[nodiscard]] static TrackedNumber of_entry(std::size_t entry, double value, double bound) {
    TrackedNumber x(value);
    x.size += bound;
    x.add({entry, 1, bound});
    return x;
  }

  explicit operator double() const { return value; }
  [[nodiscard]] std::span<const Term> terms() const { return {terms_.data(), count_}; }
  [[nodiscard]] double radius() const {
    double sum = slack;
    for (const Term& term : terms()) sum += std::abs(term.weight) * term.bound;
    return sum;
  }

  friend TrackedNumber operator+(const TrackedNumber& a, const TrackedNumber& b) {
    return TrackedNumber(a.value + b.value, a.size + b.size, 0).moved_by(1, a).moved_by(1, b);
  }
  friend TrackedNumber operator-(const TrackedNumber& a, const TrackedNumber& b) {
    return TrackedNumber(a.value - b.value, a.size + b.size, 0).moved_by(1, a).moved_by(-1, b);
  }
  friend TrackedNumber operator-(const TrackedNumber& x) { return TrackedNumber(0) - x; }
  /// Between exact limits. Near one, a correct program may be on either side of it.
  friend TrackedNumber clipped(const TrackedNumber& x, const TrackedNumber& low,
                               const TrackedNumber& high) {
    const double radius = x.radius();
    if (x.value - radius >= high.value) return high;
    if (x.value + radius <= low.value) return low;
    if (x.value - radius >= low.value && x.value + radius <= high.value) return x;
    return TrackedNumber(std::clamp(x.value, low.value, high.value), radius);
  }
  friend TrackedNumber operator*(const TrackedNumber& a, const TrackedNumber& b) {
    return TrackedNumber(a.value * b.value, a.size * b.size, a.radius() * b.radius())
        .moved_by(b.value, a)
        .moved_by(a.value, b);
  }

  // Each of these is its tangent, with Taylor's bound on the rest. Divisors and the arguments of
  // logarithms are positive.
  friend TrackedNumber operator/(const TrackedNumber& a, const TrackedNumber& b) {
    const double share = b.radius() / b.value;
    return a * b.through(1 / b.value, -1 / (b.value * b.value), curve(share) / b.value);
  }
  friend TrackedNumber log(const TrackedNumber& x) {
    return x.through(std::log(x.value), 1 / x.value, curve(x.radius() / x.value));
  }
  friend TrackedNumber exp(const TrackedNumber& x) {
    const double radius = x.radius();
    const double power = std::exp(x.value);
    return x.through(power, power, std::exp(x.value + radius) * radius * radius / 2);
  }

 private:
  TrackedNumber(double exact, double magnitude, double error)
      : value(exact), size(magnitude), slack(error) {}

  /// s² + s³ + ….
  static double curve(double s) {
    return s < 1 ? s * s / (1 - s) : std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] TrackedNumber through(double image, double slope, double rest) const {
    TrackedNumber result = TrackedNumber(image, rest).moved_by(slope, *this);
    result.size = std::abs(image) + result.radius();
    return result;
  }

  TrackedNumber& moved_by(double factor, const TrackedNumber& x) {
    slack += std::abs(factor) * x.slack;
    for (const Term& term : x.terms()) add({term.entry, factor * term.weight, term.bound});
    return *this;
  }

  void add(const Term& term) {
    for (std::size_t i = 0; i < count_; ++i) {
      if (terms_[i].entry != term.entry) continue;
      terms_[i].weight += term.weight;
      return;
    }
    if (count_ < terms_.size()) {
      terms_[count_++] = term;
    } else {
      slack += std::abs(term.weight) * term.bound;
    }
  }

  std::size_t count_ = 0;
  /// Enough for an actor with four actions and its critic. More terms only loosen the bound.
  std::array<Term, 6> terms_;
};

}  // namespace rloracle
