#include "rloracle/linear/graph.hpp"

#include <algorithm>
#include <numeric>

namespace rloracle {

Graph reversed(const Graph& graph, Index target_count, std::vector<Index>* origins) {
  Graph result{std::vector<Index>(target_count + 2), std::vector<Index>(graph.target.size())};
  for (const Index target : graph.target) ++result.first[target + 2];
  std::partial_sum(result.first.begin(), result.first.end(), result.first.begin());
  if (origins != nullptr) origins->resize(graph.target.size());
  for (Index node = 0; node < graph.size(); ++node) {
    for (const Index edge : graph.edges(node)) {
      const Index place = result.first[graph.target[edge] + 1]++;
      result.target[place] = node;
      if (origins != nullptr) (*origins)[place] = edge;
    }
  }
  result.first.pop_back();
  return result;
}

std::vector<Index> marked_indices(const std::vector<bool>& marked) {
  std::vector<Index> indices;
  for (Index i = 0; i < marked.size(); ++i) {
    if (marked[i]) indices.push_back(i);
  }
  return indices;
}

void mark_reachable(const Graph& graph, std::vector<bool>& marked) {
  std::vector<Index> open = marked_indices(marked);
  while (!open.empty()) {
    const Index node = open.back();
    open.pop_back();
    for (const Index next : graph[node]) {
      if (!marked[next]) open.push_back(next);
      marked[next] = true;
    }
  }
}

// Tarjan's algorithm, in place on the matrix pattern: it runs in every solve, and copying the
// pattern into a graph library's type would cost more than the search.
Components strong_components(const Graph& graph) {
  struct Visit {
    Index node;
    Index edge;
    Index lowest;
  };
  std::vector<Index> rank(graph.size());  // 0 before the visit, no_index once in a component
  std::vector<Index> component(graph.size());
  std::vector<Index> open;
  std::vector<Visit> path;
  Index visited = 0;
  Index count = 0;
  const auto enter = [&](Index node) {
    rank[node] = ++visited;
    open.push_back(node);
    path.push_back({node, graph.first[node], visited});
  };
  for (Index root = 0; root < graph.size(); ++root) {
    if (rank[root] == 0) enter(root);
    while (!path.empty()) {
      auto [node, edge, lowest] = path.back();
      const Index end = graph.first[node + 1];
      for (; edge < end && rank[graph.target[edge]] != 0; ++edge) {
        lowest = std::min(lowest, rank[graph.target[edge]]);
      }
      if (edge < end) {
        path.back() = {node, edge + 1, lowest};
        enter(graph.target[edge]);
        continue;
      }
      path.pop_back();
      if (lowest < rank[node]) {
        path.back().lowest = std::min(path.back().lowest, lowest);
        continue;
      }
      for (Index member = no_index; member != node; open.pop_back()) {
        member = open.back();
        rank[member] = no_index;
        component[member] = count;
      }
      ++count;
    }
  }
  Graph belongs{std::vector<Index>(graph.size() + 1), std::move(component)};
  std::iota(belongs.first.begin(), belongs.first.end(), 0);
  return {reversed(belongs, count), std::move(belongs.target)};
}

}  // namespace rloracle
