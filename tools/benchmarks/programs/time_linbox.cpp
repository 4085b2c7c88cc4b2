// Times LinBox's Dixon lifting on a sparse elimination, whose one method is "dixon". Its dense
// solvers are left to FLINT, which needs no tuned BLAS.

#include <linbox/matrix/sparse-matrix.h>
#include <linbox/solutions/solve.h>

#include "reward_process.hpp"

namespace rloracle::benchmarks {
namespace {

using Ring = Givaro::ZRing<Givaro::Integer>;

void time_linbox(const Trial& trial) {
  const RewardProcess process(trial);
  const Ring ring;
  LinBox::SparseMatrix<Ring> matrix(ring, process.size(), process.size());
  LinBox::DenseVector<Ring> right(ring, process.size());
  for (Index state = 0; state < process.size(); ++state) {
    Integer scale = denominator(process.rewards[state]);
    for (const auto& entry : process.matrix[state]) scale = lcm(scale, denominator(entry.second));
    const auto scaled = [&](const Rational& x) {
      Givaro::Integer whole;
      mpz_set(whole.get_mpz(), mpq_numref(raw(x * scale)));
      return whole;
    };
    right[state] = scaled(process.rewards[state]);
    for (const auto& [column, entry] : process.matrix[state]) {
      matrix.setEntry(state, column, scaled(entry));
    }
  }
  const auto solve = [&] {
    LinBox::DenseVector<Ring> numerators(ring, process.size());
    Givaro::Integer shared;
    LinBox::solve(numerators, shared, matrix, right, LinBox::Method::Dixon());
    std::vector<Rational> values(process.size());
    for (Index state = 0; state < process.size(); ++state) {
      mpq_set_num(raw(values[state]), numerators[state].get_mpz_const());
      mpq_set_den(raw(values[state]), shared.get_mpz_const());
      mpq_canonicalize(raw(values[state]));
    }
    return values;
  };
  measure(trial, solve, std::identity());
}

}  // namespace
}  // namespace rloracle::benchmarks

int main(int count, char** arguments) {
  return rloracle::benchmarks::run_trial(count, arguments, rloracle::benchmarks::time_linbox);
}
