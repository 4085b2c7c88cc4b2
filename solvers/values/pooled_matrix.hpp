#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "rloracle/core/number_pool.hpp"
#include "rloracle/linear/vectors.hpp"

namespace rloracle {

/// A pool as words over their common denominator.
struct PoolInWords {
  std::vector<Word> numerators;
  Word denominator = 1;

  /// Empty if a number is too long.
  [[nodiscard]] static std::optional<PoolInWords> of(const NumberPool& pool);
};

/// The same for a pool that needs long numbers anyway, such as one of rounded formulas.
struct PoolInIntegers {
  /// Whole numbers, end to end in memory.
  EnclosureVector numerators;
  Integer denominator = 1;

  /// Empty if the common denominator would be far longer than the numbers' own.
  [[nodiscard]] static std::optional<PoolInIntegers> of(const NumberPool& pool);
};

/// Whether some denominator is too long for a matrix in words.
[[nodiscard]] bool has_long_denominator(const NumberPool& pool);

/// A pool that holds only 1, at index 0.
[[nodiscard]] const NumberPool& unit_pool();

struct MatrixShape {
  Index rows;
  Index columns;
  /// About how many terms there are.
  std::size_t terms;
};

/// Makes the matrix in which terms(row, add) calls add(column, i, j) for each term
/// factor first[i] second[j]. The factor is from 0 to 1, and in each row the products sum to at
/// most
/// 1. With the short denominators of most models this takes no arithmetic beyond words.
template <class Terms>
SparseMatrix pooled_matrix(MatrixShape shape, const Rational& factor, const NumberPool& first,
                           const NumberPool& second, Terms terms) {
  const Integer top = numerator(factor);
  const Integer bottom = denominator(factor);
  std::optional<PoolInWords> x = PoolInWords::of(first);
  const std::optional<PoolInWords> y = PoolInWords::of(second);
  if (x && y && bit_length(bottom * x->denominator * y->denominator) <= SparseMatrix::word_bits) {
    for (Word& entry : x->numerators) entry *= static_cast<Word>(top);
    const Word common = static_cast<Word>(bottom) * x->denominator * y->denominator;
    RowCollector<Word> rows(shape.columns);
    rows.reserve(shape.rows, shape.terms);
    for (Index row = 0; row < shape.rows; ++row) {
      terms(row, [&](Index column, Index i, Index j) {
        const Word product = x->numerators[i] * y->numerators[j];
        if (product != 0) rows.add(column, product);
      });
      rows.end_row(common);
    }
    return std::move(rows).build();
  }
  if (has_long_denominator(second)) {
    std::optional<PoolInIntegers> long_x = PoolInIntegers::of(first);
    const std::optional<PoolInIntegers> long_y = PoolInIntegers::of(second);
    if (long_x && long_y) {
      long_x->numerators =
          scaled_sum(Rational(top), long_x->numerators, EnclosureVector(first.size()));
      const Integer common = bottom * long_x->denominator * long_y->denominator;
      RowCollector<Integer> rows(shape.columns);
      rows.reserve(shape.rows, std::min(shape.terms, std::size_t{shape.rows} * shape.columns));
      Integer product;
      for (Index row = 0; row < shape.rows; ++row) {
        terms(row, [&](Index column, Index i, Index j) {
          mpz_mul(raw(product), long_x->numerators.numerator(i), long_y->numerators.numerator(j));
          if (!product.is_zero()) rows.add(column, product);
        });
        rows.end_row(common);
      }
      return std::move(rows).build();
    }
  }
  MatrixBuilder rows(shape.columns);
  for (Index row = 0; row < shape.rows; ++row) {
    terms(row, [&](Index column, Index i, Index j) {
      Integer above;
      Integer below;
      mpz_mul(raw(above), mpq_numref(raw(first[i])), mpq_numref(raw(second[j])));
      mpz_mul(raw(below), mpq_denref(raw(first[i])), mpq_denref(raw(second[j])));
      rows.add(column, std::move(above *= top), std::move(below *= bottom));
    });
    rows.end_row();
  }
  return std::move(rows).build();
}

/// That matrix, with factor 1, times the numbers of a third pool. In words it is never stored.
template <class Terms>
EnclosureVector pooled_means(MatrixShape shape, const NumberPool& first, const NumberPool& second,
                             const NumberPool& values, Terms terms) {
  const std::optional<PoolInWords> x = PoolInWords::of(first);
  const std::optional<PoolInWords> y = PoolInWords::of(second);
  const std::optional<PoolInWords> z = PoolInWords::of(values);
  if (!x || !y || !z || bit_length(x->denominator) + bit_length(y->denominator) > 63) {
    return apply(pooled_matrix(shape, 1, first, second, terms),
                 over_one_denominator(values.values()));
  }
  EnclosureVector means(shape.rows);
  means.reserve_limbs(shape.rows + 1);
  const Index scale = means.add_scale({Integer(x->denominator) * y->denominator * z->denominator});
  for (Index row = 0; row < shape.rows; ++row) {
    DoubleWord sum = 0;
    terms(row, [&](Index column, Index i, Index j) {
      sum += DoubleWord{x->numerators[i] * y->numerators[j]} * z->numerators[column];
    });
    means.set(row, DoubleWordView(sum), scale);
  }
  return means;
}

}  // namespace rloracle
