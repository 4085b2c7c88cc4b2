#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/number_pool.hpp"
#include "rloracle/linear/sparse_matrix.hpp"

namespace rloracle {

/// A pool of probabilities as words over their common denominator.
struct PoolInWords {
  std::vector<Word> numerators;
  Word denominator = 1;

  /// Empty if the denominator is too long.
  [[nodiscard]] static std::optional<PoolInWords> of(const NumberPool& pool);
};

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

}  // namespace rloracle
