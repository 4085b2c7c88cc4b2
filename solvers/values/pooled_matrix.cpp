#include "rloracle/values/pooled_matrix.hpp"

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

const NumberPool& unit_pool() {
  static const NumberPool pool = [] {
    NumberPool one;
    one.intern(1);
    return one;
  }();
  return pool;
}

}  // namespace rloracle
