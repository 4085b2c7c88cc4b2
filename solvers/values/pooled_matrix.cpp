#include "rloracle/values/pooled_matrix.hpp"

#include <algorithm>

namespace rloracle {

std::optional<PoolInWords> PoolInWords::of(const NumberPool& pool) {
  Integer common = 1;
  for (const Rational& x : pool.values()) {
    mpz_lcm(raw(common), raw(common), mpq_denref(raw(x)));
    if (bit_length(common) > SparseMatrix::word_bits) return std::nullopt;
  }
  PoolInWords words{{}, static_cast<Word>(common)};
  for (const Rational& x : pool.values()) {
    const Word multiplier = words.denominator / mpz_get_si(mpq_denref(raw(x)));
    if (bit_length(mpq_numref(raw(x))) + bit_length(multiplier) > 63) return std::nullopt;
    words.numerators.push_back(mpz_get_si(mpq_numref(raw(x))) * multiplier);
  }
  return words;
}

std::optional<PoolInIntegers> PoolInIntegers::of(const NumberPool& pool) {
  PoolInIntegers result;
  const mpz_ptr common = raw(result.denominator);
  long longest = 0;
  for (const Rational& x : pool.values()) {
    if (mpz_divisible_p(common, mpq_denref(raw(x))) != 0) continue;
    longest = std::max(longest, bit_length(mpq_denref(raw(x))));
    mpz_lcm(common, common, mpq_denref(raw(x)));
    if (bit_length(common) > longest + longest / 2 + 32) return std::nullopt;
  }
  result.numerators = EnclosureVector(pool.size());
  Integer multiplier;
  Integer top;
  for (Index i = 0; i < pool.size(); ++i) {
    mpz_divexact(raw(multiplier), common, mpq_denref(raw(pool[i])));
    set_product(top, mpq_numref(raw(pool[i])), multiplier);
    result.numerators.set(i, raw(top), EnclosureVector::integers);
  }
  return result;
}

bool has_long_denominator(const NumberPool& pool) {
  return std::ranges::any_of(pool.values(), [](const Rational& x) {
    return bit_length(mpq_denref(raw(x))) > SparseMatrix::word_bits;
  });
}

const NumberPool& unit_pool() {
  static const NumberPool pool = [] {
    NumberPool one;
    one.intern(1);
    return one;
  }();
  return pool;
}

}  // namespace rloracle
