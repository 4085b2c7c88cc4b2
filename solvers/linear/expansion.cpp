#include "rloracle/linear/expansion.hpp"

#include <algorithm>

namespace rloracle::linear {

void Expansion::append(long shift, std::vector<Word> digits) {
  exponents_.push_back(shift + (exponents_.empty() ? 0 : exponents_.back()));
  digits_.push_back(std::move(digits));
}

std::size_t Expansion::steps_to_reach(long exponent) const {
  const auto before = std::ranges::lower_bound(exponents_, exponent) - exponents_.begin();
  return std::min(static_cast<std::size_t>(before) + 1, steps());
}

void Expansion::assemble(Integer& result, std::size_t i, std::size_t steps) const {
  // In two's complement, from the lowest digit up.
  const long size = (exponent(steps) - exponents_[0]) / 64 + 2;
  mp_limb_t* const limbs = mpz_limbs_write(raw(result), size);
  long filled = 0;
  DoubleWord carry = 0;
  const auto emit = [&] {
    limbs[filled++] = static_cast<mp_limb_t>(carry);
    carry >>= 64;
  };
  for (std::size_t step = steps; step-- > 0;) {
    const long position = exponent(steps) - exponents_[step];
    while (position >= 64 * (filled + 1)) emit();
    carry += DoubleWord{digits_[step][i]} << (position % 64);
  }
  while (filled < size) emit();
  if (carry < 0) mpn_neg(limbs, limbs, size);
  mpz_limbs_finish(raw(result), carry < 0 ? -size : size);
}

}  // namespace rloracle::linear
