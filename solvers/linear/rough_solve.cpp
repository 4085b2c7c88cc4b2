#include "rloracle/linear/rough_solve.hpp"

#include "rloracle/linear/approximate_solver.hpp"

namespace rloracle {

RoughSolve solve_roughly(const Graph& pattern, const std::vector<double>& entries,
                         std::vector<double>& c, double bits) {
  constexpr double least_leak = 1e-13;
  const Components components = strong_components(pattern);
  const std::vector<Index>& order = components.members.target;
  std::vector<Index> place(order.size());
  for (Index k = 0; k < order.size(); ++k) place[order[k]] = k;

  linear::Weights<double> w;
  w.pattern.first.reserve(order.size() + 1);
  w.pattern.target.reserve(entries.size());
  w.value.reserve(entries.size());
  std::vector<double> x(c.size());
  for (Index component = 0; component < components.members.size(); ++component) {
    double largest_leak = 0;
    for (const Index row : components.members[component]) {
      double diagonal = 1;
      double kept = 0;
      for (const Index k : pattern.edges(row)) {
        const Index column = place[pattern.target[k]];
        if (column >= components.members.first[component]) kept += entries[k];
        if (column == place[row]) {
          diagonal -= entries[k];
        } else {
          w.pattern.target.push_back(column);
          w.value.push_back(entries[k]);
        }
      }
      w.pattern.end_list();
      const double inverse = 1 / diagonal;
      for (const Index k : w.pattern.edges(place[row])) w.value[k] *= inverse;
      x[place[row]] = c[row] * inverse;
      largest_leak = std::max(largest_leak, 1 - kept);
    }
    if (largest_leak < least_leak) return RoughSolve::failed;
  }
  const std::vector<Index> ends(components.members.first.begin() + 1,
                                components.members.first.end());
  linear::ApproximateSolver<double> solver(std::move(w), ends, bits / 46);
  if (!solver.solve(x, bits)) return RoughSolve::failed;
  for (Index k = 0; k < order.size(); ++k) {
    if (!std::isfinite(x[k])) return RoughSolve::failed;
    c[order[k]] = x[k];
  }
  return solver.is_factored() ? RoughSolve::by_factors : RoughSolve::by_iteration;
}

}  // namespace rloracle
