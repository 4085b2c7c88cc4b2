#pragma once

#include <span>
#include <variant>
#include <vector>

#include "rloracle/linear/graph.hpp"
#include "rloracle/linear/words.hpp"

namespace rloracle {

/// The entry at position k of row i is coefficient[k] / denominator[i].
template <class Number>
struct Entries {
  std::vector<Number> coefficient;
  std::vector<Number> denominator;
};

/// A sparse rational matrix, as integers over one denominator per row. No entry is zero.
class SparseMatrix {
 public:
  /// In words, a row's denominator and its sum of absolute values each have at most this many bits.
  static constexpr long word_bits = 61;

  SparseMatrix(Graph pattern, Index column_count, Entries<Word> entries);
  /// Keeps words if they suffice.
  SparseMatrix(Graph pattern, Index column_count, Entries<Integer> entries);

  [[nodiscard]] Index row_count() const { return pattern_.size(); }
  [[nodiscard]] Index column_count() const { return column_count_; }
  [[nodiscard]] const Graph& pattern() const { return pattern_; }

  /// Calls `use` with the Entries, in whichever type they are kept.
  template <class Use>
  decltype(auto) visit(Use&& use) const {
    return std::visit(std::forward<Use>(use), entries_);
  }

  /// The entry at a position of the pattern.
  [[nodiscard]] Rational entry(Index row, Index position) const;
  /// Every entry, by position, to about double precision.
  [[nodiscard]] std::vector<double> doubles() const;
  /// The largest sum of absolute values in a row.
  [[nodiscard]] Rational norm() const;

  [[nodiscard]] SparseMatrix transposed() const;
  /// Row i of the result is row `rows[i]`, or empty for no_index. If `columns` is given, column j
  /// moves to columns[j] of `column_count`, or is dropped for no_index.
  [[nodiscard]] SparseMatrix select(std::span<const Index> rows,
                                    std::span<const Index> columns = {},
                                    Index column_count = 0) const;

 private:
  Graph pattern_;
  Index column_count_;
  std::variant<Entries<Word>, Entries<Integer>> entries_;
};

/// Appends rows to a pattern and its coefficients, adding up terms in the same column.
template <class Number>
class RowCollector {
 public:
  explicit RowCollector(Index column_count) : position_(column_count, no_index) {}

  [[gnu::always_inline]] void add(Index column, const Number& coefficient) {
    Index& position = position_[column];
    if (position != no_index && position >= pattern_.first.back()) {
      entries_.coefficient[position] += coefficient;
      return;
    }
    position = static_cast<Index>(pattern_.target.size());
    pattern_.target.push_back(column);
    entries_.coefficient.push_back(coefficient);
  }
  void end_row(const Number& denominator) {
    pattern_.end_list();
    entries_.denominator.push_back(denominator);
  }
  void reserve(std::size_t rows, std::size_t terms) {
    pattern_.first.reserve(rows + 1);
    pattern_.target.reserve(terms);
    entries_.denominator.reserve(rows);
    entries_.coefficient.reserve(terms);
  }
  [[nodiscard]] SparseMatrix build() && {
    return {std::move(pattern_), static_cast<Index>(position_.size()), std::move(entries_)};
  }

 private:
  Graph pattern_;
  Entries<Number> entries_;
  std::vector<Index> position_;
};

/// Makes a matrix row by row from rational terms; terms in the same column add up.
class MatrixBuilder {
 public:
  explicit MatrixBuilder(Index column_count) : rows_(column_count) {}

  void add(Index column, const Rational& value) {
    add(column, numerator(value), denominator(value));
  }
  /// The fraction need not be in lowest terms.
  void add(Index column, Integer top, Integer bottom);
  void end_row();
  [[nodiscard]] SparseMatrix build() && { return std::move(rows_).build(); }

 private:
  struct Term {
    Index column;
    Integer top;
    Integer bottom;
  };

  std::vector<Term> terms_;
  RowCollector<Integer> rows_;
};

}  // namespace rloracle
