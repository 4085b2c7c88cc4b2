#include "rloracle/control/mixing_solver.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace rloracle::control {

void MixingSolver::load(const std::vector<Index>& chosen) {
  bool fits = !loaded_.empty();
  for (Index state = 0; fits && state < chosen.size(); ++state) {
    if (chosen[state] == loaded_[state]) continue;
    fits = matrix_.replace_row(state, pattern_.target, entries_, pattern_.edges(chosen[state]));
  }
  if (!fits) {
    matrix_.assign(static_cast<Index>(chosen.size()), pattern_.target, entries_,
                   [&](Index state) { return pattern_.edges(chosen[state]); });
  }
  loaded_ = chosen;
}

// Gauss-Seidel on y = c - g + P y, with the constant g adjusted to keep y from drifting. Then
// x = y + g / (1 - γ).
bool MixingSolver::solve(const std::vector<Index>& chosen, std::vector<double>& c,
                         double reduction) {
  load(chosen);
  const auto size = static_cast<Index>(c.size());
  double unit = 0;
  for (const double entry : c) unit = std::max(unit, std::abs(entry));
  const double mean = std::reduce(c.begin(), c.end()) / size;
  c_.assign(linear::SweepMatrix<float>::padded_size(size), 0);
  x_.assign(c_.size(), 0);
  for (Index i = 0; i < size; ++i) c_[i] = static_cast<float>((c[i] - mean) * (1 / unit));

  const double goal = std::max(reduction, 0x1p-17);
  float constant = 0;
  for (int sweep = 0;; ++sweep) {
    double drift = 0;
    float largest = 0;
    matrix_.sweep(
        x_.data(), [&](Index i) { return i < size ? c_[i] - constant : 0; },
        [&](Index i, float sum) {
          const float change = sum - std::exchange(x_[i], sum);
          drift += change;
          largest = std::max(largest, std::abs(change));
        });
    if (largest <= goal) break;
    if (!(largest <= 4 * std::pow(0.85, sweep))) return false;
    // Half of a row's successors are swept before it, so a sweep feels g about twice.
    constant += static_cast<float>(drift / size / 2);
  }
  const double shift = (mean + unit * constant) / (1 - row_sum_);
  for (Index i = 0; i < size; ++i) c[i] = unit * x_[i] + shift;
  return true;
}

}  // namespace rloracle::control
