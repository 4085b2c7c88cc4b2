#include "rloracle/moments/divergence.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

/// Each row's columns and values.
using WeightedRows = std::vector<std::vector<std::pair<Index, Rational>>>;

constexpr std::size_t most_eliminated_rows = 200;

/// The spectral radius of P is below 1 exactly if I - P has positive leading minors, and so
/// positive pivots.
bool has_positive_pivots(const WeightedRows& block) {
  const std::size_t n = block.size();
  if (n > most_eliminated_rows) {
    throw LimitError(fmt::format(
        "whether the variance is finite is decided only for cycles through at most {} states; give "
        "--time-limit",
        most_eliminated_rows));
  }
  std::vector<std::vector<Rational>> a(n, std::vector<Rational>(n));
  for (std::size_t i = 0; i < n; ++i) {
    a[i][i] = 1;
    for (const auto& [j, weight] : block[i]) a[i][j] -= weight;
  }
  for (std::size_t k = 0; k < n; ++k) {
    if (a[k][k] <= 0) return false;
    for (std::size_t i = k + 1; i < n; ++i) {
      if (a[i][k] == 0) continue;
      const Rational multiple = a[i][k] / a[k][k];
      for (std::size_t j = k + 1; j < n; ++j) {
        if (a[k][j] != 0) a[i][j] -= multiple * a[k][j];
      }
    }
  }
  return true;
}

/// Whether the spectral radius within one strongly connected component is below 1. It lies
/// strictly between the least and the greatest row sum, unless they are equal.
bool contracts(const SparseMatrix& p, std::span<const Index> members) {
  WeightedRows block(members.size());
  std::vector<Rational> sums(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const Index k : p.pattern().edges(members[i])) {
      const auto place = std::ranges::lower_bound(members, p.pattern().target[k]);
      if (place == members.end() || *place != p.pattern().target[k]) continue;
      sums[i] += block[i].emplace_back(place - members.begin(), p.entry(members[i], k)).second;
    }
  }
  if (*std::ranges::min_element(sums) >= 1) return false;
  return *std::ranges::max_element(sums) <= 1 || has_positive_pivots(block);
}

}  // namespace

Divergence::Divergence(const SparseMatrix& p)
    : p_(p),
      components_(strong_components(p.pattern()).members),
      contracts_(components_.size(), p.norm() < 1 ? std::optional(true) : std::nullopt) {}

void Divergence::mark(std::vector<bool> pays, std::vector<bool>& diverges) {
  const Graph& graph = p_.pattern();
  for (Index component = 0; component < components_.size(); ++component) {
    const std::span<const Index> members = components_[component];
    const auto meets = [&](const std::vector<bool>& marked) {
      const auto is_marked = [&](Index row) { return marked[row]; };
      return std::ranges::any_of(members, [&](Index row) {
        return marked[row] || std::ranges::any_of(graph[row], is_marked);
      });
    };
    const bool paying = meets(pays);
    bool infinite = meets(diverges);
    if (paying && !infinite) {
      std::optional<bool>& known = contracts_[component];
      if (!known) known = contracts(p_, members);
      infinite = !*known;
    }
    for (const Index row : members) {
      pays[row] = paying;
      diverges[row] = infinite;
    }
  }
}

}  // namespace rloracle
