#include "rloracle/core/elementary.hpp"

#include <mpfr.h>

#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

Enclosure increasing_function(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t),
                              const Enclosure& x, long bits) {
  const auto end = [&](const Rational& argument, mpfr_rnd_t direction) {
    Rational result;
    mpfr_t number;
    mpfr_init2(number, bits);
    mpfr_set_q(number, raw(argument), direction);
    function(number, number, direction);
    mpfr_get_q(raw(result), number);
    mpfr_clear(number);
    return result;
  };
  return {end(x.lower, MPFR_RNDD), end(x.upper, MPFR_RNDU)};
}

}  // namespace

Enclosure exponential(const Enclosure& x, long bits) {
  if (x.magnitude() > 1'000'000) throw LimitError("exp takes an argument of at most a million");
  return increasing_function(mpfr_exp, x, bits);
}

Enclosure logarithm(const Enclosure& x, long bits) {
  if (x.lower <= 0) throw DomainError("the logarithm needs a positive number");
  return increasing_function(mpfr_log, x, bits);
}

Enclosure square_root(const Enclosure& x, long bits) {
  if (x.lower < 0) throw DomainError("a negative number has no square root");
  return increasing_function(mpfr_sqrt, x, bits);
}

}  // namespace rloracle
