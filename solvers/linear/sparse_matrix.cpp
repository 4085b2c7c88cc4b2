#include "rloracle/linear/sparse_matrix.hpp"

#include <algorithm>

namespace rloracle {
namespace {

template <class Sum, class Number>
Sum absolute_row_sum(const Graph& pattern, const Entries<Number>& entries, Index row) {
  Sum sum = 0;
  for (const Index k : pattern.edges(row)) {
    const Number& entry = entries.coefficient[k];
    entry < 0 ? sum -= entry : sum += entry;
  }
  return sum;
}

bool rows_fit_words(const Graph& pattern, const Entries<Integer>& entries) {
  for (Index row = 0; row < pattern.size(); ++row) {
    if (bit_length(entries.denominator[row]) > SparseMatrix::word_bits ||
        bit_length(absolute_row_sum<Integer>(pattern, entries, row)) > SparseMatrix::word_bits) {
      return false;
    }
  }
  return true;
}

bool rows_fit_words(const Graph& pattern, const Entries<Word>& entries) {
  for (Index row = 0; row < pattern.size(); ++row) {
    const auto sum = absolute_row_sum<DoubleWord>(pattern, entries, row);
    if ((sum | entries.denominator[row]) >> SparseMatrix::word_bits != 0) return false;
  }
  return true;
}

template <class To, class From>
Entries<To> converted(const Entries<From>& entries) {
  Entries<To> result;
  result.coefficient.reserve(entries.coefficient.size());
  for (const From& x : entries.coefficient) result.coefficient.push_back(static_cast<To>(x));
  for (const From& x : entries.denominator) result.denominator.push_back(static_cast<To>(x));
  return result;
}

}  // namespace

SparseMatrix::SparseMatrix(Graph pattern, Index column_count, Entries<Word> entries)
    : pattern_(std::move(pattern)), column_count_(column_count) {
  if (rows_fit_words(pattern_, entries)) {
    entries_ = std::move(entries);
  } else {
    entries_ = converted<Integer>(entries);
  }
}

SparseMatrix::SparseMatrix(Graph pattern, Index column_count, Entries<Integer> entries)
    : pattern_(std::move(pattern)), column_count_(column_count) {
  if (rows_fit_words(pattern_, entries)) {
    entries_ = converted<Word>(entries);
  } else {
    entries_ = std::move(entries);
  }
}

Rational SparseMatrix::entry(Index row, Index position) const {
  return visit([&](const auto& entries) {
    return fraction(entries.coefficient[position], entries.denominator[row]);
  });
}

std::vector<double> SparseMatrix::doubles() const {
  std::vector<double> result(pattern_.target.size());
  visit([&](const auto& entries) {
    for (Index row = 0; row < row_count(); ++row) {
      for (const Index k : pattern_.edges(row)) {
        result[k] = approximate_ratio(entries.coefficient[k], entries.denominator[row]);
      }
    }
  });
  return result;
}

Rational SparseMatrix::norm() const {
  return visit([&]<class Number>(const Entries<Number>& entries) {
    using Product = std::conditional_t<std::is_same_v<Number, Word>, DoubleWord, Integer>;
    Number top = 0;
    Number bottom = 1;
    for (Index row = 0; row < row_count(); ++row) {
      const auto sum = absolute_row_sum<Number>(pattern_, entries, row);
      if (Product(sum) * bottom > Product(top) * entries.denominator[row]) {
        top = sum;
        bottom = entries.denominator[row];
      }
    }
    return fraction(top, bottom);
  });
}

SparseMatrix SparseMatrix::transposed() const {
  std::vector<Index> origins;
  Graph turned = reversed(pattern_, column_count_, &origins);
  return visit([&]<class Number>(const Entries<Number>& entries) {
    const auto& below = entries.denominator;
    if (!below.empty() && std::ranges::count(below, below[0]) == std::ssize(below)) {
      Entries<Number> moved{{}, std::vector<Number>(column_count_, below[0])};
      moved.coefficient.reserve(origins.size());
      for (const Index k : origins) moved.coefficient.push_back(entries.coefficient[k]);
      return SparseMatrix(std::move(turned), row_count(), std::move(moved));
    }
    MatrixBuilder builder(row_count());
    for (Index row = 0; row < column_count_; ++row) {
      for (const Index k : turned.edges(row)) {
        builder.add(turned.target[k], entries.coefficient[origins[k]], below[turned.target[k]]);
      }
      builder.end_row();
    }
    return std::move(builder).build();
  });
}

SparseMatrix SparseMatrix::select(std::span<const Index> rows, std::span<const Index> columns,
                                  Index column_count) const {
  return visit([&]<class Number>(const Entries<Number>& entries) {
    RowCollector<Number> result(columns.empty() ? column_count_ : column_count);
    // An empty row borrows a denominator, so that a shared one stays shared.
    const Number any = entries.denominator.empty() ? Number(1) : entries.denominator[0];
    for (const Index row : rows) {
      for (const Index k : row == no_index ? IndexRange(0, 0) : pattern_.edges(row)) {
        const Index column = columns.empty() ? pattern_.target[k] : columns[pattern_.target[k]];
        if (column != no_index) result.add(column, entries.coefficient[k]);
      }
      result.end_row(row == no_index ? any : entries.denominator[row]);
    }
    return std::move(result).build();
  });
}

void MatrixBuilder::add(Index column, Integer top, Integer bottom) {
  if (top != 0) terms_.push_back({column, std::move(top), std::move(bottom)});
}

void MatrixBuilder::end_row() {
  Integer common = 1;
  for (const Term& term : terms_) {
    if (mpz_divisible_p(raw(common), raw(term.bottom)) == 0) common = lcm(common, term.bottom);
  }
  Integer multiplier;
  Integer scaled;
  for (const Term& term : terms_) {
    mpz_divexact(raw(multiplier), raw(common), raw(term.bottom));
    mpz_mul(raw(scaled), raw(term.top), raw(multiplier));
    rows_.add(term.column, scaled);
  }
  rows_.end_row(common);
  terms_.clear();
}

}  // namespace rloracle
