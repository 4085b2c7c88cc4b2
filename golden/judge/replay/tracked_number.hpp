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
  // Copying the unused terms as well would be most of a replay's time.
  TrackedNumber(const TrackedNumber& x) { *this = x; }
  [[gnu::always_inline]] TrackedNumber& operator=(
      const TrackedNumber& x) {  // NOLINT(*-self-assign*)
    value = x.value;
    size = x.size;
    slack = x.slack;
    count_ = x.count_;
    for (std::size_t i = 0; i < count_; ++i) {
      terms_[i] = {x.terms_[i].entry, x.terms_[i].weight, x.terms_[i].bound};
    }
    return *this;
  }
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
    return TrackedNumber(a.value + b.value, a.size + b.size, 0, 1, a, 1, b);
  }
  friend TrackedNumber operator-(const TrackedNumber& a, const TrackedNumber& b) {
    return TrackedNumber(a.value - b.value, a.size + b.size, 0, 1, a, -1, b);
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
    return TrackedNumber(a.value * b.value, a.size * b.size, a.radius() * b.radius(), b.value, a,
                         a.value, b);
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
  /// One that moves with a and b at these slopes.
  [[gnu::always_inline]] TrackedNumber(double exact, double magnitude, double error, double a_slope,
                                       const TrackedNumber& a, double b_slope,
                                       const TrackedNumber& b)
      : value(exact),
        size(magnitude),
        slack(error + std::abs(a_slope) * a.slack),
        count_(a.count_) {
    for (std::size_t i = 0; i < count_; ++i) {
      terms_[i] = {a.terms_[i].entry, a_slope * a.terms_[i].weight, a.terms_[i].bound};
    }
    move_by(b_slope, b);
  }

  /// s² + s³ + ….
  static double curve(double s) {
    return s < 1 ? s * s / (1 - s) : std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] TrackedNumber through(double image, double slope, double rest) const {
    TrackedNumber result(image, rest);
    result.move_by(slope, *this);
    result.size = std::abs(image) + result.radius();
    return result;
  }

  [[gnu::always_inline]] void move_by(double factor, const TrackedNumber& x) {
    slack += std::abs(factor) * x.slack;
    for (const Term& term : x.terms()) add({term.entry, factor * term.weight, term.bound});
  }

  [[gnu::always_inline]] void add(const Term& term) {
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
