#include "rloracle/dense/dense.hpp"

namespace rloracle::dense {
namespace {

/// Fractions over their least common denominator.
struct WholeRow {
  Vector<Integer> tops;
  Integer bottom = 1;

  explicit WholeRow(const Vector<Rational>& row) : tops(row.size()) {
    for (const Rational& x : row) {
      if (mpz_divisible_p(raw(bottom), mpq_denref(raw(x))) != 0) continue;
      mpz_lcm(raw(bottom), raw(bottom), mpq_denref(raw(x)));
    }
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (row[j].is_zero()) continue;
      mpz_divexact(raw(tops[j]), raw(bottom), mpq_denref(raw(row[j])));
      mpz_mul(raw(tops[j]), raw(tops[j]), mpq_numref(raw(row[j])));
    }
  }
};

/// Makes the row the shortest whole combination of itself and `top` that is 0 in the column.
void eliminate(Vector<Integer>& row, const Vector<Integer>& top, std::size_t column) {
  const Integer shared = gcd(row[column], top[column]);
  const Integer own_factor = top[column] / shared;
  const Integer top_factor = row[column] / shared;
  Integer content;
  for (std::size_t j = 0; j < row.size(); ++j) {
    row[j] *= own_factor;
    mpz_submul(raw(row[j]), raw(top_factor), raw(top[j]));
    if (content != 1) mpz_gcd(raw(content), raw(content), raw(row[j]));
  }
  if (content <= 1) return;
  for (Integer& entry : row) mpz_divexact(raw(entry), raw(entry), raw(content));
}

/// Whether x is the safer pivot.
bool leads(const ScaledBall& x, const ScaledBall& y) {
  return !x.is_zero() && (y.is_zero() || x.exponent() > y.exponent());
}

}  // namespace

Matrix<Rational> product(const Matrix<Rational>& a, const Matrix<Rational>& b) {
  std::vector<WholeRow> columns;
  for (const Vector<Rational>& column : transposed(b)) columns.emplace_back(column);
  Matrix<Rational> result(a.size(), Vector<Rational>(columns.size()));
  std::vector<std::size_t> filled;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const WholeRow row(a[i]);
    filled.clear();
    for (std::size_t k = 0; k < b.size(); ++k) {
      if (!row.tops[k].is_zero()) filled.push_back(k);
    }
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const mpq_ptr entry = raw(result[i][j]);
      for (const std::size_t k : filled) {
        mpz_addmul(mpq_numref(entry), raw(row.tops[k]), raw(columns[j].tops[k]));
      }
      if (mpq_sgn(entry) == 0) continue;
      mpz_mul(mpq_denref(entry), raw(row.bottom), raw(columns[j].bottom));
      mpq_canonicalize(entry);
    }
  }
  return result;
}

Echelon<Rational> echelon(const Matrix<Rational>& a) {
  Matrix<Integer> rows;
  for (const Vector<Rational>& row : a) rows.push_back(WholeRow(row).tops);
  Echelon<Rational> form;
  for (std::size_t column = 0; form.pivots.size() < a.size() && column < a[0].size(); ++column) {
    const auto top = rows.begin() + std::ssize(form.pivots);
    const auto found =
        std::find_if(top, rows.end(), [&](const auto& row) { return !row[column].is_zero(); });
    if (found == rows.end()) continue;
    std::iter_swap(top, found);
    for (Vector<Integer>& row : rows) {
      if (&row != &*top && !row[column].is_zero()) eliminate(row, *top, column);
    }
    form.pivots.push_back(column);
  }
  for (std::size_t i = 0; i < form.pivots.size(); ++i) {
    Vector<Rational>& row = form.rows.emplace_back();
    for (const Integer& entry : rows[i]) row.push_back(fraction(entry, rows[i][form.pivots[i]]));
  }
  return form;
}

Echelon<ScaledBall> echelon(Matrix<ScaledBall> a) {
  std::vector<std::size_t> pivots;
  for (std::size_t column = 0; pivots.size() < a.size() && column < a[0].size(); ++column) {
    Vector<ScaledBall>& top = a[pivots.size()];
    for (std::size_t i = pivots.size() + 1; i < a.size(); ++i) {
      if (leads(a[i][column], top[column])) std::swap(a[i], top);
    }
    if (top[column].sign() == 0) continue;
    const ScaledBall pivot = std::exchange(top[column], 0);
    for (ScaledBall& entry : top) entry = entry / pivot;
    for (Vector<ScaledBall>& row : a) {
      if (&row != &top) add_multiple<ScaledBall>(row, -std::exchange(row[column], 0), top);
    }
    top[column] = 1;
    pivots.push_back(column);
  }
  a.resize(pivots.size());
  return {std::move(a), std::move(pivots)};
}

}  // namespace rloracle::dense
