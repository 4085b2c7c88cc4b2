#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "rloracle/dense/scaled_ball.hpp"

// Small dense matrices of fractions or of balls. On balls, a function that must know a sign and
// cannot throws Undecided.
namespace rloracle::dense {

template <class Number>
using Vector = std::vector<Number>;
/// By row.
template <class Number>
using Matrix = std::vector<Vector<Number>>;

[[nodiscard]] inline Enclosure enclosure_of(const Rational& x) { return x; }
[[nodiscard]] inline Enclosure enclosure_of(const ScaledBall& x) { return x.enclosure(); }

/// Takes fractions or enclosures into one of the two arithmetics.
template <class Number>
struct Arithmetic {
  long bits = 0;

  Number operator()(const Enclosure& x) const {
    if constexpr (std::is_same_v<Number, ScaledBall>) {
      return {x, bits};
    } else {
      return x.lower;
    }
  }
  template <class Entry>
  auto operator()(const std::vector<Entry>& entries) const {
    std::vector<decltype((*this)(entries[0]))> result;
    result.reserve(entries.size());
    for (const Entry& entry : entries) result.push_back((*this)(entry));
    return result;
  }
};

template <class Number>
[[nodiscard]] Vector<Enclosure> enclosures_of(const Vector<Number>& x) {
  Vector<Enclosure> result;
  result.reserve(x.size());
  for (const Number& entry : x) result.push_back(enclosure_of(entry));
  return result;
}

/// x += factor y.
template <class Number>
void add_multiple(Vector<Number>& x, const Number& factor, const Vector<Number>& y) {
  if (factor.is_zero()) return;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (!y[i].is_zero()) x[i] += factor * y[i];
  }
}

/// Over the length of y.
template <class Number>
[[nodiscard]] Number dot(const Vector<Number>& x, const Vector<Number>& y) {
  Number sum = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (!x[i].is_zero() && !y[i].is_zero()) sum += x[i] * y[i];
  }
  return sum;
}

template <class Number>
[[nodiscard]] Vector<Number> product(const Matrix<Number>& a, const Vector<Number>& x) {
  Vector<Number> result;
  result.reserve(a.size());
  for (const Vector<Number>& row : a) result.push_back(dot(row, x));
  return result;
}

template <class Number>
[[nodiscard]] Matrix<Number> product(const Matrix<Number>& a, const Matrix<Number>& b) {
  Matrix<Number> result(a.size(), Vector<Number>(b.empty() ? 0 : b[0].size()));
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) add_multiple(result[i], a[i][j], b[j]);
  }
  return result;
}

/// Fractions go through integers, so that only the results cost a gcd.
[[nodiscard]] Matrix<Rational> product(const Matrix<Rational>& a, const Matrix<Rational>& b);

template <class Number>
[[nodiscard]] Matrix<Number> transposed(const Matrix<Number>& a) {
  Matrix<Number> result(a.empty() ? 0 : a[0].size());
  for (const Vector<Number>& row : a) {
    for (std::size_t j = 0; j < row.size(); ++j) result[j].push_back(row[j]);
  }
  return result;
}

template <class Number>
[[nodiscard]] Matrix<Number> identity(std::size_t size) {
  Matrix<Number> result(size, Vector<Number>(size));
  for (std::size_t i = 0; i < size; ++i) result[i][i] = 1;
  return result;
}

/// det(xI - m) with the highest power first, by Berkowitz's recursion over the leading blocks,
/// which never divides.
template <class Number>
[[nodiscard]] Vector<Number> characteristic_polynomial(const Matrix<Number>& m) {
  Vector<Number> polynomial = {1};
  for (std::size_t k = 0; k < m.size(); ++k) {
    Vector<Number> factor = {1, -m[k][k]};
    Vector<Number> column;
    for (std::size_t i = 0; i < k; ++i) column.push_back(m[i][k]);
    for (std::size_t order = 0; order < k; ++order) {
      factor.push_back(-dot(m[k], column));
      Vector<Number> next;
      for (std::size_t i = 0; i < k; ++i) next.push_back(dot(m[i], column));
      column = std::move(next);
    }
    Vector<Number> longer(k + 2);
    for (std::size_t i = 0; i < longer.size(); ++i) {
      for (std::size_t j = 0; j <= std::min(i, k); ++j) longer[i] += factor[i - j] * polynomial[j];
    }
    polynomial = std::move(longer);
  }
  return polynomial;
}

/// The reduced row echelon form, without its rows of zeros.
template <class Number>
struct Echelon {
  Matrix<Number> rows;
  /// By row: the column of its leading 1.
  std::vector<std::size_t> pivots;
};

[[nodiscard]] Echelon<Rational> echelon(const Matrix<Rational>& a);
[[nodiscard]] Echelon<ScaledBall> echelon(Matrix<ScaledBall> a);

/// A basis of the x with a x = 0, for the first `width` columns of a.
template <class Number>
[[nodiscard]] Matrix<Number> null_space(const Echelon<Number>& a, std::size_t width) {
  Matrix<Number> basis;
  for (std::size_t free = 0; free < width; ++free) {
    if (std::ranges::binary_search(a.pivots, free)) continue;
    Vector<Number>& x = basis.emplace_back(width);
    x[free] = 1;
    for (std::size_t i = 0; i < a.rows.size() && a.pivots[i] < free; ++i) {
      x[a.pivots[i]] = -a.rows[i][free];
    }
  }
  return basis;
}

template <class Number>
struct SolutionSet {
  /// Empty if the equations contradict each other.
  std::optional<Vector<Number>> particular;
  Matrix<Number> free_directions;
};

/// All x with a x = b, for a square a.
template <class Number>
[[nodiscard]] SolutionSet<Number> solutions(Matrix<Number> a, const Vector<Number>& b) {
  const std::size_t size = b.size();
  for (std::size_t i = 0; i < size; ++i) a[i].push_back(b[i]);
  const Echelon<Number> form = echelon(std::move(a));
  SolutionSet<Number> set{.free_directions = null_space(form, size)};
  if (std::ranges::binary_search(form.pivots, size)) return set;
  Vector<Number> x(size);
  for (std::size_t i = 0; i < form.rows.size(); ++i) x[form.pivots[i]] = form.rows[i][size];
  set.particular = std::move(x);
  return set;
}

/// Of the points x plus a sum of the directions, that nearest to `target`.
template <class Number>
[[nodiscard]] Vector<Number> nearest_point(Vector<Number> x, const Matrix<Number>& directions,
                                           Vector<Number> target) {
  add_multiple<Number>(target, -1, x);
  const Vector<Number> along =
      solutions(product(directions, transposed(directions)), product(directions, target))
          .particular.value();
  for (std::size_t i = 0; i < along.size(); ++i) add_multiple(x, along[i], directions[i]);
  return x;
}

}  // namespace rloracle::dense
