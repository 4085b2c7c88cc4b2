#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include "rloracle/linear/approximate_solver.hpp"

namespace rloracle::linear {

/// A digit has at most this many bits, and so has the error that is left after a step.
inline constexpr long digit_bits = 54;

/// Numeric-symbolic lifting (Wan 2006): integers X with A X = B 2^exponent - r, where the residual
/// r is kept exactly. Each step solves for r in floating point and appends the result to X as one
/// more digit, so the numbers being worked on never grow.
template <class Number, class Real>
class Lifting {
 public:
  /// Only the numerators of `b` are read.
  Lifting(const IntegerSystem<Number>& system, ApproximateSolver<Real>& solver,
          const EnclosureVector& b)
      : system_(system), solver_(solver), correction_(system.size()), digits_(system.size()) {
    long longest = 0;
    for (Index i = 0; i < b.size(); ++i) longest = std::max(longest, bit_length(b.numerator(i)));
    if (has_words && longest <= word_residual_bits) {
      short_.resize(b.size());
      for (Index i = 0; i < b.size(); ++i) short_[i] = to_double_word(b.numerator(i));
    } else {
      long_.resize(b.size());
      for (Index i = 0; i < b.size(); ++i) mpz_set(raw(long_[i]), b.numerator(i));
    }
  }

  /// Finds the next digits and returns the shift that comes before them. Empty if the floating
  /// point solver is too coarse for this system. `wanted_bits` lets a last step do less.
  std::optional<long> step(double wanted_bits = digit_bits) {
    const long unit = long_.empty() ? load_short() : load_long();
    const double bits = std::min<double>(wanted_bits, std::is_same_v<Real, double> ? 46 : 64);
    if (!solver_.solve(correction_, bits + extra_solver_bits())) return std::nullopt;
    const double top = log2_largest_correction();
    if (std::isnan(top) || top == HUGE_VAL) return std::nullopt;

    long shift = std::isinf(top) ? digit_bits : digit_bits - 1 - unit - std::lround(top);
    if (started_) {
      slow_steps_ = shift < least_good_shift ? slow_steps_ + 1 : 0;
      if (shift < 1 || slow_steps_ > 2) return std::nullopt;
      shift = std::min(shift, digit_bits + 8);
    }
    started_ = true;
    round_correction(unit + shift);
    if (long_.empty() && (shift < 0 || short_bits_ + shift > 125)) lengthen();
    long_.empty() ? update_short(shift) : update_long(shift);
    exponent_ += shift;
    return shift;
  }

  [[nodiscard]] const std::vector<Word>& digits() const { return digits_; }
  [[nodiscard]] long exponent() const { return exponent_; }

  /// An n with |r_i| / divisor_i < 2^n in every row; empty if r is zero.
  [[nodiscard]] std::optional<long> residual_bits(const std::vector<Number>& divisor) const {
    long most = no_bits;
    for (Index i = 0; i < system_.size(); ++i) {
      const long bits = long_.empty() ? length_of(short_[i]) : bit_length(long_[i]);
      if (bits > 0) most = std::max(most, bits - bit_length(divisor[i]) + 1);
    }
    return most == no_bits ? std::nullopt : std::optional(most - fraction_bits());
  }

 private:
  static constexpr bool has_words = std::is_same_v<Number, Word> && std::is_same_v<Real, double>;
  static constexpr long word_residual_bits = 100;
  static constexpr long least_good_shift = 6;
  static constexpr long no_bits = std::numeric_limits<long>::min();

  static long length_of(DoubleWord x) {
    const UnsignedDoubleWord size = x < 0 ? -x : x;
    const auto high = static_cast<std::uint64_t>(size >> 64);
    return static_cast<long>(high != 0 ? 64 + std::bit_width(high)
                                       : std::bit_width(static_cast<std::uint64_t>(size)));
  }

  /// A small residual is a small error only up to the condition number, which is what wide
  /// precision is there to absorb.
  static double extra_solver_bits() {
    return std::is_same_v<Real, double> ? 0 : static_cast<double>(WideFloat::precision) - 80;
  }

  /// While the exponent is negative r has a fractional part, and long_ holds r 2^-exponent.
  [[nodiscard]] long fraction_bits() const { return std::max(-exponent_, 0L); }

  // The two loaders set correction_ to r / diagonal in units of 2^(their result).
  long load_short() {
    if constexpr (has_words) {
      double largest = 0;
      for (Index i = 0; i < system_.size(); ++i) {
        const auto low = static_cast<Word>(short_[i]);
        const double r = low == short_[i] ? double(low) : double(short_[i]);
        largest = std::max(largest, std::abs(r));
        correction_[i] = r / static_cast<double>(system_.diagonal[i]);
      }
      short_bits_ = largest == 0 ? 0 : std::ilogb(largest) + 1;
    }
    return 0;
  }

  long load_long() {
    const long unit = residual_bits(system_.diagonal).value_or(0);
    for (Index i = 0; i < system_.size(); ++i) {
      set_ratio(correction_[i], raw(long_[i]), view(system_.diagonal[i]), -unit - fraction_bits());
    }
    return unit;
  }

  static DoubleWordView view(Word x) { return DoubleWordView(x); }
  static mpz_srcptr view(const Integer& x) { return raw(x); }

  [[nodiscard]] double log2_largest_correction() const {
    double largest = std::is_same_v<Real, double> ? 0 : -HUGE_VAL;
    bool is_number = true;
    for (const Real& y : correction_) {
      double size = 0;
      if constexpr (std::is_same_v<Real, double>) {
        size = std::abs(y);
      } else {
        size = log2_magnitude(y);
      }
      is_number &= !std::isnan(size);
      largest = std::max(largest, size);
    }
    if (!is_number) return std::nan("");
    return std::is_same_v<Real, double> ? std::log2(largest) : largest;
  }

  void round_correction(long shift) {
    if constexpr (std::is_same_v<Real, double>) {
      const double scale = std::scalbln(1.0, std::min(shift, 1000L));
      for (Index i = 0; i < system_.size(); ++i) digits_[i] = nearest_word(correction_[i] * scale);
    } else {
      for (Index i = 0; i < system_.size(); ++i) {
        digits_[i] = nearest_word(shifted_double(correction_[i], shift));
      }
    }
  }

  static Word nearest_word(double x) { return static_cast<Word>(x + std::copysign(0.5, x)); }

  /// Cannot overflow: a row's entries sum to under 2^62, and step() has checked r 2^shift.
  void update_short(long shift) {
    if constexpr (has_words) {
      const Graph& pattern = system_.pattern;
      for (Index i = 0; i < system_.size(); ++i) {
        DoubleWord r = (short_[i] << shift) - DoubleWord{system_.diagonal[i]} * digits_[i];
        for (const Index k : pattern.edges(i)) {
          r += DoubleWord{system_.coefficient[k]} * digits_[pattern.target[k]];
        }
        short_[i] = r;
      }
    }
  }

  void update_long(long shift) {
    const long next_fraction_bits = std::max(-exponent_ - shift, 0L);
    Integer change;
    long longest = 0;
    for (Index i = 0; i < system_.size(); ++i) {
      set_product(change, view(system_.diagonal[i]), -digits_[i]);
      for (const Index k : system_.pattern.edges(i)) {
        add_product(change, view(system_.coefficient[k]), digits_[system_.pattern.target[k]]);
      }
      long_[i] <<= shift + next_fraction_bits - fraction_bits();
      long_[i] += change <<= next_fraction_bits;
      longest = std::max(longest, bit_length(long_[i]));
    }
    if (has_words && next_fraction_bits == 0 && longest <= word_residual_bits) {
      short_.resize(long_.size());
      for (Index i = 0; i < system_.size(); ++i) short_[i] = to_double_word(raw(long_[i]));
      long_.clear();
    }
  }

  void lengthen() {
    long_.resize(short_.size());
    for (Index i = 0; i < system_.size(); ++i) mpz_set(raw(long_[i]), DoubleWordView(short_[i]));
  }

  const IntegerSystem<Number>& system_;
  ApproximateSolver<Real>& solver_;
  std::vector<Real> correction_;
  std::vector<Word> digits_;
  std::vector<DoubleWord> short_;  // the residual, unless long_ is in use
  std::vector<Integer> long_;
  long short_bits_ = 0;
  long exponent_ = 0;
  int slow_steps_ = 0;
  bool started_ = false;
};

/// Returns what attempt(solver) returns for the first solver that is precise enough: doubles, and
/// then ever wider floats. An attempt reports failure with an empty optional.
template <class Number, class Attempt>
auto with_enough_precision(const IntegerSystem<Number>& system, double solves, Attempt attempt) {
  {
    ApproximateSolver<double> solver(weights_of<double>(system), system.block_ends, solves);
    if (auto result = attempt(solver)) return std::move(*result);
  }
  // The condition number of an integer M-matrix is at most about the bound on its determinant.
  const double enough = 4 * system.determinant_bits_bound() + 1024;
  for (long precision = 256; static_cast<double>(precision) <= enough; precision *= 2) {
    WideFloat::precision = precision;
    ApproximateSolver<WideFloat> solver(weights_of<WideFloat>(system), system.block_ends, solves);
    if (auto result = attempt(solver)) return std::move(*result);
  }
  throw std::logic_error("a linear system is singular");
}

}  // namespace rloracle::linear
