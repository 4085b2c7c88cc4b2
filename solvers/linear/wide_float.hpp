#pragma once

#include <cmath>
#include <utility>

#include <mpfr.h>

#include "rloracle/linear/words.hpp"

// The approximate solvers run on doubles and, where those are too coarse, on WideFloat. These are
// the operations that they need of both.
namespace rloracle::linear {

/// An MPFR number. Its precision is set per thread, which Boost 1.74's types do not allow.
class WideFloat {
 public:
  static inline thread_local long precision = 128;

  WideFloat(double value = 0) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  WideFloat(const WideFloat& other) : WideFloat() { *this = other; }
  WideFloat& operator=(const WideFloat& other) {
    if (this != &other) mpfr_set(value_, other.value_, MPFR_RNDN);
    return *this;
  }
  WideFloat& operator=(double value) {
    mpfr_set_d(value_, value, MPFR_RNDN);
    return *this;
  }
  ~WideFloat() { mpfr_clear(value_); }

  WideFloat& operator+=(const WideFloat& x) { return update(mpfr_add, x); }
  WideFloat& operator-=(const WideFloat& x) { return update(mpfr_sub, x); }
  WideFloat& operator*=(const WideFloat& x) { return update(mpfr_mul, x); }
  WideFloat& operator/=(const WideFloat& x) { return update(mpfr_div, x); }
  friend WideFloat operator-(WideFloat x, const WideFloat& y) { return x -= y; }
  friend WideFloat operator*(WideFloat x, const WideFloat& y) { return x *= y; }
  friend WideFloat operator/(WideFloat x, const WideFloat& y) { return x /= y; }

  friend void add_product(WideFloat& sum, const WideFloat& x, const WideFloat& y) {
    thread_local WideFloat product;
    if (mpfr_get_prec(product.value_) != precision) mpfr_set_prec(product.value_, precision);
    mpfr_mul(product.value_, x.value_, y.value_, MPFR_RNDN);
    sum += product;
  }
  friend void set_ratio(WideFloat& result, mpz_srcptr top, mpz_srcptr bottom, long shift) {
    mpfr_set_z_2exp(result.value_, top, shift, MPFR_RNDN);
    mpfr_div_z(result.value_, result.value_, bottom, MPFR_RNDN);
  }
  friend double log2_magnitude(const WideFloat& x) {
    long exponent = 0;
    const double mantissa = mpfr_get_d_2exp(&exponent, x.value_, MPFR_RNDN);
    return std::log2(std::abs(mantissa)) + (std::isnormal(mantissa) ? double(exponent) : 0);
  }
  friend bool is_positive(const WideFloat& x) { return mpfr_cmp_ui(x.value_, 0) > 0; }
  /// x 2^shift as a double.
  friend double shifted_double(const WideFloat& x, long shift) {
    long exponent = 0;
    const double mantissa = mpfr_get_d_2exp(&exponent, x.value_, MPFR_RNDN);
    return std::scalbln(mantissa, exponent + shift);
  }

 private:
  template <class Operation>
  WideFloat& update(Operation operation, const WideFloat& x) {
    operation(value_, value_, x.value_, MPFR_RNDN);
    return *this;
  }

  mpfr_t value_;
};

/// result = top / bottom * 2^shift.
inline void set_ratio(double& result, mpz_srcptr top, mpz_srcptr bottom, long shift) {
  result = approximate_ratio(top, bottom, shift);
}
/// log2 |x|: -infinity for 0, and NaN or infinity if x is not finite.
inline double log2_magnitude(double x) { return std::log2(std::abs(x)); }
inline bool is_positive(double x) { return x > 0; }

template <class Real>
void set_ratio(Real& result, const Integer& top, const Integer& bottom) {
  set_ratio(result, raw(top), raw(bottom), 0);
}
inline void set_ratio(double& result, Word top, Word bottom) {
  result = approximate_ratio(top, bottom);
}
inline void set_ratio(WideFloat& result, Word top, Word bottom) {
  set_ratio(result, DoubleWordView(top), DoubleWordView(bottom), 0);
}

}  // namespace rloracle::linear
