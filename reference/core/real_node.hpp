#pragma once

#include <array>
#include <optional>

#include <mpfr.h>

#include "rloracle/core/real.hpp"

// The inside of a Real, for the files of core that build and evaluate one.

namespace rloracle {

inline constexpr std::size_t longest_formula = 100'000;

/// Owns one MPFR number.
class BigFloat {
 public:
  explicit BigFloat(long precision) { mpfr_init2(value_, precision); }
  BigFloat(const BigFloat& other) : BigFloat(other.precision()) {
    mpfr_set(value_, other.value_, MPFR_RNDN);
  }
  BigFloat& operator=(BigFloat other) {
    mpfr_swap(value_, other.value_);
    return *this;
  }
  ~BigFloat() { mpfr_clear(value_); }

  [[nodiscard]] mpfr_ptr get() { return value_; }
  [[nodiscard]] mpfr_srcptr get() const { return value_; }
  [[nodiscard]] long precision() const { return mpfr_get_prec(value_); }

 private:
  mpfr_t value_;
};

struct FloatInterval {
  explicit FloatInterval(long precision) : lower(precision), upper(precision) {}
  BigFloat lower;
  BigFloat upper;
};

enum class RealOperation : std::uint8_t { none, add, subtract, multiply, divide, raise, exp, log };

struct Real::Node {
  RealOperation operation = RealOperation::none;
  std::vector<Real> operands;
  Rational nearby;
  /// Of a formula. It excludes 0, and its precision is at least that of the operands.
  std::optional<FloatInterval> bounds;
  std::string spelling;
  std::size_t hash = 0;
  std::size_t depth = 0;
};

/// Gives a node its bounds and nearby value. Throws LimitError if it is too large or too small, or
/// cannot be told from 0.
void evaluate_node(Real::Node& node);

}  // namespace rloracle
