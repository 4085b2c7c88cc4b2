#pragma once

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// A sum of fractions whose denominators mostly divide one another, with one gcd at the end.
class RunningSum {
 public:
  void add(const Rational& x) {
    const mpz_srcptr below = mpq_denref(raw(x));
    if (mpz_divisible_p(raw(bottom_), below) == 0) {
      mpz_gcd(raw(factor_), raw(bottom_), below);
      mpz_divexact(raw(factor_), below, raw(factor_));
      top_ *= factor_;
      bottom_ *= factor_;
    }
    mpz_divexact(raw(factor_), raw(bottom_), below);
    mpz_addmul(raw(top_), raw(factor_), mpq_numref(raw(x)));
  }
  [[nodiscard]] Rational total() const { return fraction(top_, bottom_); }

 private:
  Integer top_;
  Integer bottom_ = 1;
  Integer factor_;
};

}  // namespace rloracle
