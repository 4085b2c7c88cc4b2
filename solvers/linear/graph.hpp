#pragma once

#include <limits>
#include <span>
#include <vector>

#include "rloracle/core/mdp.hpp"

namespace rloracle {

inline constexpr Index no_index = std::numeric_limits<Index>::max();

/// Lists of indices, stored end to end: a directed graph, or the pattern of a sparse matrix.
struct Graph {
  std::vector<Index> first = {0};
  std::vector<Index> target;

  [[nodiscard]] Index size() const { return static_cast<Index>(first.size() - 1); }
  /// The positions in `target` of a node's list.
  [[nodiscard]] IndexRange edges(Index node) const { return {first[node], first[node + 1]}; }
  [[nodiscard]] std::span<const Index> operator[](Index node) const {
    return {target.data() + first[node], target.data() + first[node + 1]};
  }
  /// Closes the list that has been appended to `target`.
  void end_list() { first.push_back(static_cast<Index>(target.size())); }
};

/// Every edge turned round, each list in rising order. `origins` gets each edge's old position.
[[nodiscard]] Graph reversed(const Graph& graph, Index target_count,
                             std::vector<Index>* origins = nullptr);

/// Marks every node that a marked node leads to.
void mark_reachable(const Graph& graph, std::vector<bool>& marked);

[[nodiscard]] std::vector<Index> marked_indices(const std::vector<bool>& marked);

/// Strongly connected components, numbered so that no edge leads to a later one.
struct Components {
  /// By component: its nodes in rising order.
  Graph members;
  /// By node: its component.
  std::vector<Index> of;
};

[[nodiscard]] Components strong_components(const Graph& graph);

}  // namespace rloracle
