#include "rloracle/linear/solve.hpp"

#include <algorithm>

#include "rloracle/linear/enclosing_solve.hpp"
#include "rloracle/linear/exact_solve.hpp"
#include "rloracle/linear/integer_system.hpp"
#include "rloracle/linear/vectors.hpp"

namespace rloracle {

std::vector<Index> linear::live_components(const Graph& pattern, const Components& components,
                                           const EnclosureVector& b) {
  std::vector<bool> live(components.members.size());
  const auto is_live = [&](Index row) { return live[components.of[row]]; };
  for (Index component = 0; component < live.size(); ++component) {
    live[component] = std::ranges::any_of(components.members[component], [&](Index row) {
      return !is_exactly_zero(b, row) || std::ranges::any_of(pattern[row], is_live);
    });
  }
  return marked_indices(live);
}

EnclosureVector solve_linear(const SparseMatrix& p, const EnclosureVector& b,
                             const Accuracy& accuracy) {
  if (!accuracy.is_exact()) return linear::enclose_solution(p, b, *accuracy.bits);
  if (!b.is_exact()) throw std::logic_error("an exact solve was given an inexact right-hand side");
  return linear::solve_exactly(p, b, accuracy.size_limit);
}

std::vector<Rational> solve_linear(const SparseMatrix& p, std::span<const Rational> b) {
  return solve_linear(p, over_one_denominator(b), Accuracy::exact()).midpoints();
}

}  // namespace rloracle
