// Times Gauss-Seidel in MPFR, whose one method is "gauss-seidel".

#include <cmath>

#include <boost/multiprecision/mpfr.hpp>

#include "reward_process.hpp"

namespace rloracle::benchmarks {
namespace {

using Real = boost::multiprecision::mpfr_float;

mpfr_ptr data(Real& x) { return x.backend().data(); }
mpfr_srcptr data(const Real& x) { return x.backend().data(); }

/// v(s) = constant + Σ weight v(column), with the diagonal divided out.
struct Equation {
  Real constant;
  std::vector<std::pair<Index, Real>> terms;
};

/// A sweep contracts by γ in the largest norm, so after one that moves no value by more than d the
/// error is at most (γd + rounding) / (1 - γ). `limit` bounds d.
std::vector<Real> sweep_until(const std::vector<Equation>& equations, const Real& limit) {
  std::vector<Real> values(equations.size(), Real(0));
  Real sum = 0;
  Real scratch = 0;
  for (bool moved = true; moved;) {
    moved = false;
    for (std::size_t state = 0; state < equations.size(); ++state) {
      mpfr_set(data(sum), data(equations[state].constant), MPFR_RNDN);
      for (const auto& [column, weight] : equations[state].terms) {
        mpfr_mul(data(scratch), data(weight), data(values[column]), MPFR_RNDN);
        mpfr_add(data(sum), data(sum), data(scratch), MPFR_RNDN);
      }
      if (!moved) {
        mpfr_sub(data(scratch), data(sum), data(values[state]), MPFR_RNDA);
        moved = mpfr_cmpabs(data(scratch), data(limit)) > 0;
      }
      mpfr_set(data(values[state]), data(sum), MPFR_RNDN);
    }
  }
  return values;
}

void time_mpfr(const Trial& trial) {
  if (trial.digits < 1 || trial.discount >= 1) {
    throw std::invalid_argument("Gauss-Seidel needs a number of digits and a discount below 1");
  }
  const RewardProcess process(trial);
  // Half of the half-width 10^-digits / 2 goes to the stopping rule and half to rounding. A row of
  // n terms rounds 3n + 1 times, and each error is at most 2^-precision max|r| / (1 - γ).
  const Rational limit = power(10, -trial.digits) / 4 * (1 - trial.discount);
  Rational largest_reward = 1;
  std::size_t roundings = 0;
  for (Index state = 0; state < process.size(); ++state) {
    largest_reward = std::max(largest_reward, abs(process.rewards[state]));
    roundings = std::max(roundings, 3 * process.matrix[state].size());
  }
  const long bits = magnitude_bits(largest_reward * roundings / (1 - trial.discount) / limit);
  Real::default_precision(
      static_cast<unsigned>(std::ceil(std::log10(2) * static_cast<double>(bits))));
  const auto rounded = [](const Rational& exact) {
    Real result = 0;
    mpfr_set_q(data(result), raw(exact), MPFR_RNDN);
    return result;
  };

  std::vector<Equation> equations;
  for (Index state = 0; state < process.size(); ++state) {
    const Rational& diagonal = process.matrix[state].at(state);
    equations.push_back({rounded(process.rewards[state] / diagonal), {}});
    for (const auto& [column, entry] : process.matrix[state]) {
      if (column != state) equations.back().terms.emplace_back(column, rounded(-entry / diagonal));
    }
  }
  const auto to_rationals = [](const std::vector<Real>& values) {
    std::vector<Rational> exact(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) mpfr_get_q(raw(exact[i]), data(values[i]));
    return exact;
  };
  measure(trial, [&] { return sweep_until(equations, rounded(limit)); }, to_rationals);
}

}  // namespace
}  // namespace rloracle::benchmarks

int main(int count, char** arguments) {
  return rloracle::benchmarks::run_trial(count, arguments, rloracle::benchmarks::time_mpfr);
}
