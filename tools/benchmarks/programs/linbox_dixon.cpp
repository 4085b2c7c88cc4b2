#include "linbox_dixon.hpp"

#include <linbox/matrix/sparse-matrix.h>
#include <linbox/solutions/solve.h>

namespace rloracle::benchmarks {

std::function<std::vector<mpq_class>()> prepare_dixon(
    const std::vector<IntegerEquation>& equations) {
  using Ring = Givaro::ZRing<Givaro::Integer>;
  static const Ring ring;
  const std::size_t size = equations.size();
  LinBox::SparseMatrix<Ring> matrix(ring, size, size);
  LinBox::DenseVector<Ring> right(ring, size);
  for (std::size_t row = 0; row < size; ++row) {
    right[row] = Givaro::Integer(equations[row].right);
    for (const auto& [column, entry] : equations[row].terms) {
      matrix.setEntry(row, column, Givaro::Integer(entry));
    }
  }
  return [=] {
    LinBox::DenseVector<Ring> numerators(ring, size);
    Givaro::Integer denominator;
    LinBox::solve(numerators, denominator, matrix, right, LinBox::Method::Dixon());
    std::vector<mpq_class> values(size);
    for (std::size_t row = 0; row < size; ++row) {
      mpq_set_num(values[row].get_mpq_t(), numerators[row].get_mpz_const());
      mpq_set_den(values[row].get_mpq_t(), denominator.get_mpz_const());
      values[row].canonicalize();
    }
    return values;
  };
}

}  // namespace rloracle::benchmarks
