#pragma once

#include <optional>
#include <vector>

#include "rloracle/linear/graph.hpp"

namespace rloracle::linear {

/// An order of elimination, and the fill that it causes in the pattern made symmetric.
struct EliminationPlan {
  /// The rows, in order.
  std::vector<Index> order;
  /// By row: its place in the order. Everything below goes by place.
  std::vector<Index> place;
  /// The elimination tree.
  std::vector<Index> parent;
  /// Where each column of L starts; each row of U has the same pattern.
  std::vector<std::size_t> first;
  /// Multiplications to factor.
  double factor_work = 0;

  /// Multiplications to factor and then solve so many times.
  [[nodiscard]] double work(double solves) const {
    return factor_work + solves * 2 * static_cast<double>(first.back());
  }
};

/// Empty as soon as it is clear that factoring and `solves` solves exceed `work_limit`, or that the
/// factors would not fit in memory. `turned` is the reversed pattern. Without `reorder` the rows
/// keep their order; with it they go by approximate minimum degree.
[[nodiscard]] std::optional<EliminationPlan> plan_elimination(const Graph& pattern,
                                                              const Graph& turned, bool reorder,
                                                              double solves, double work_limit);

}  // namespace rloracle::linear
