#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numeric>

#include "rloracle/core/enclosure_vector.hpp"

// Matrix entries are machine words where they fit and Integers otherwise. These overloads let an
// algorithm be written once for both.
namespace rloracle {

using Word = std::int64_t;
__extension__ using DoubleWord = __int128;
__extension__ using UnsignedDoubleWord = unsigned __int128;
static_assert(GMP_LIMB_BITS == 64 && sizeof(long) == sizeof(Word));

[[nodiscard]] inline long bit_length(Word x) {
  return static_cast<long>(std::bit_width(static_cast<std::uint64_t>(std::abs(x))));
}

[[nodiscard]] inline Word common_divisor(Word x, Word y) { return std::gcd(x, y); }
[[nodiscard]] inline Integer common_divisor(const Integer& x, const Integer& y) {
  return gcd(x, y);
}

[[nodiscard]] inline double log2_of(Word x) { return std::log2(static_cast<double>(x)); }
[[nodiscard]] inline double log2_of(const Integer& x) {
  long exponent = 0;
  const double mantissa = mpz_get_d_2exp(&exponent, raw(x));
  return std::log2(mantissa) + static_cast<double>(exponent);
}

/// About top / bottom * 2^shift.
[[nodiscard]] inline double approximate_ratio(mpz_srcptr top, mpz_srcptr bottom, long shift = 0) {
  if (mpz_size(top) <= 2 && mpz_size(bottom) <= 2 && std::abs(shift) < 800) {
    const auto size_of = [](mpz_srcptr x) {
      return 0x1p64 * double(mpz_getlimbn(x, 1)) + double(mpz_getlimbn(x, 0));
    };
    const auto unit = std::bit_cast<double>(static_cast<std::uint64_t>(1023 + shift) << 52);
    return mpz_sgn(top) * unit * size_of(top) / size_of(bottom);
  }
  long top_exponent = 0;
  long bottom_exponent = 0;
  const double ratio =
      mpz_get_d_2exp(&top_exponent, top) / mpz_get_d_2exp(&bottom_exponent, bottom);
  return std::scalbln(ratio, top_exponent - bottom_exponent + shift);
}
[[nodiscard]] inline double approximate_ratio(const Integer& top, const Integer& bottom) {
  return approximate_ratio(raw(top), raw(bottom));
}
[[nodiscard]] inline double approximate_ratio(Word top, Word bottom) {
  return static_cast<double>(top) / static_cast<double>(bottom);
}

inline void set_product(Integer& result, mpz_srcptr x, Word y) { mpz_mul_si(raw(result), x, y); }
inline void set_product(Integer& result, mpz_srcptr x, const Integer& y) {
  mpz_mul(raw(result), x, raw(y));
}

template <std::floating_point Real>
void add_product(Real& sum, Real x, Real y) {
  sum += x * y;
}
inline void add_product(Integer& sum, mpz_srcptr x, Word y) {
  if (y >= 0) {
    mpz_addmul_ui(raw(sum), x, y);
  } else {
    mpz_submul_ui(raw(sum), x, -y);
  }
}
inline void add_product(Integer& sum, mpz_srcptr x, const Integer& y) {
  mpz_addmul(raw(sum), x, raw(y));
}

/// A DoubleWord as GMP reads it, without an allocation.
class DoubleWordView {
 public:
  explicit DoubleWordView(DoubleWord x) {
    const UnsignedDoubleWord size = x < 0 ? -x : x;
    limbs_[0] = static_cast<mp_limb_t>(size);
    limbs_[1] = static_cast<mp_limb_t>(size >> 64);
    const int length = limbs_[1] != 0 ? 2 : static_cast<int>(limbs_[0] != 0);
    value_ = {0, x < 0 ? -length : length, limbs_};
  }
  DoubleWordView(const DoubleWordView&) = delete;
  DoubleWordView& operator=(const DoubleWordView&) = delete;
  operator mpz_srcptr() const { return &value_; }

 private:
  mp_limb_t limbs_[2];
  __mpz_struct value_;
};

/// For |x| < 2^127.
[[nodiscard]] inline DoubleWord to_double_word(mpz_srcptr x) {
  const DoubleWord size = static_cast<DoubleWord>(mpz_getlimbn(x, 1)) << 64 | mpz_getlimbn(x, 0);
  return mpz_sgn(x) < 0 ? -size : size;
}

}  // namespace rloracle
