// Times LinBox's Dixon lifting on a sparse elimination, whose one method is "dixon". Its dense
// solvers are left to FLINT, which needs no tuned BLAS.

#include "linbox_dixon.hpp"
#include "reward_process.hpp"

namespace rloracle::benchmarks {
namespace {

void time_linbox(const Trial& trial) {
  const RewardProcess process(trial);
  std::vector<IntegerEquation> equations(process.size());
  for (Index state = 0; state < process.size(); ++state) {
    Integer scale = denominator(process.rewards[state]);
    for (const auto& entry : process.matrix[state]) scale = lcm(scale, denominator(entry.second));
    const auto scaled = [&](const Rational& x) { return mpz_class(mpq_numref(raw(x * scale))); };
    equations[state].right = scaled(process.rewards[state]);
    for (const auto& [column, entry] : process.matrix[state]) {
      equations[state].terms[column] = scaled(entry);
    }
  }
  measure(trial, prepare_dixon(equations), [](const std::vector<mpq_class>& values) {
    std::vector<Rational> copies(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) mpq_set(raw(copies[i]), values[i].get_mpq_t());
    return copies;
  });
}

}  // namespace
}  // namespace rloracle::benchmarks

int main(int count, char** arguments) {
  return rloracle::benchmarks::run_trial(count, arguments, rloracle::benchmarks::time_linbox);
}
