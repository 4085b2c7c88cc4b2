#include "rloracle/linear/elimination_plan.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

namespace rloracle::linear {
namespace {

constexpr double most_fill = 3e8;  // 6 GB of factors

std::vector<Index> minimum_degree_order(const Graph& pattern, const Graph& turned) {
  // The lower triangle of the symmetric pattern, with the diagonal that Eigen expects.
  const Index size = pattern.size();
  std::vector<int> first = {0};
  std::vector<int> rows;
  std::vector<Index> seen_in(size, no_index);
  for (Index column = 0; column < size; ++column) {
    rows.push_back(static_cast<int>(column));
    for (const Graph* half : {&pattern, &turned}) {
      for (const Index row : (*half)[column]) {
        if (row > column && std::exchange(seen_in[row], column) != column) {
          rows.push_back(static_cast<int>(row));
        }
      }
    }
    std::sort(rows.begin() + first.back(), rows.end());
    first.push_back(static_cast<int>(rows.size()));
  }
  const std::vector<float> ones(rows.size(), 1);
  const Eigen::SparseMatrix<float> lower = Eigen::Map<const Eigen::SparseMatrix<float>>(
      size, size, std::ssize(rows), first.data(), rows.data(), ones.data());
  Eigen::AMDOrdering<int>::PermutationType permutation;
  Eigen::AMDOrdering<int>()(lower.selfadjointView<Eigen::Lower>(), permutation);
  return {permutation.indices().begin(), permutation.indices().end()};
}

}  // namespace

std::optional<EliminationPlan> plan_elimination(const Graph& pattern, const Graph& turned,
                                                bool reorder, double solves, double work_limit) {
  const Index size = pattern.size();
  EliminationPlan plan{std::vector<Index>(size), std::vector<Index>(size),
                       std::vector<Index>(size, no_index), std::vector<std::size_t>(size + 1)};
  std::iota(plan.order.begin(), plan.order.end(), 0);
  if (reorder) plan.order = minimum_degree_order(pattern, turned);
  for (Index k = 0; k < size; ++k) plan.place[plan.order[k]] = k;

  // Row k of L holds the tree paths from the row's own entries up to k (Liu 1990).
  std::vector<Index> seen_in(size);
  std::size_t fill = 0;
  std::size_t pairs = 0;
  for (Index k = 0; k < size; ++k) {
    seen_in[k] = k;
    for (const Graph* half : {&pattern, &turned}) {
      for (const Index neighbour : (*half)[plan.order[k]]) {
        for (Index i = plan.place[neighbour]; i < k && seen_in[i] != k; i = plan.parent[i]) {
          if (plan.parent[i] == no_index) plan.parent[i] = k;
          seen_in[i] = k;
          pairs += plan.first[i + 1]++;
          ++fill;
        }
      }
    }
    plan.factor_work = 2 * static_cast<double>(pairs + fill);
    const auto entries = static_cast<double>(fill);
    if (entries > most_fill || plan.factor_work + 2 * solves * entries > work_limit) return {};
  }
  std::partial_sum(plan.first.begin(), plan.first.end(), plan.first.begin());
  return plan;
}

}  // namespace rloracle::linear
