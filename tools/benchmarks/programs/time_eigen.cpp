// Times Eigen's SparseLU over the rationals. A method is "whole" or "components", a hyphen, and an
// ordering: "colamd", "amd" or "natural".

#include <numeric>

#include <Eigen/SparseLU>

#include "reward_process.hpp"
#include "rloracle/linear/graph.hpp"

template <>
struct Eigen::NumTraits<rloracle::Rational> : Eigen::GenericNumTraits<rloracle::Rational> {
  static rloracle::Rational epsilon() { return 0; }
  static rloracle::Rational dummy_precision() { return 0; }
};

namespace rloracle::benchmarks {
namespace {

/// The sets of states that are solved together, each after all that it leads to.
Graph stages(const RewardProcess& process, bool whole) {
  Graph graph;
  if (whole) {
    graph.target.resize(process.size());
    std::iota(graph.target.begin(), graph.target.end(), 0);
    graph.end_list();
    return graph;
  }
  for (const auto& row : process.matrix) {
    for (const auto& entry : row) graph.target.push_back(entry.first);
    graph.end_list();
  }
  return strong_components(graph).members;
}

template <class Ordering>
std::vector<Rational> solve_by_lu(const RewardProcess& process, bool whole) {
  using Matrix = Eigen::SparseMatrix<Rational>;
  using Vector = Eigen::Matrix<Rational, Eigen::Dynamic, 1>;
  std::vector<Rational> values(process.size());
  std::vector<int> place(process.size(), -1);
  const Graph sets = stages(process, whole);
  for (Index set = 0; set < sets.size(); ++set) {
    int size = 0;
    for (const Index state : sets[set]) place[state] = size++;
    std::vector<Eigen::Triplet<Rational>> entries;
    Vector right(size);
    for (const Index state : sets[set]) {
      right[place[state]] = process.rewards[state];
      for (const auto& [column, entry] : process.matrix[state]) {
        if (place[column] >= 0) {
          entries.emplace_back(place[state], place[column], entry);
        } else {
          right[place[state]] -= entry * values[column];
        }
      }
    }
    if (size == 1) {
      right[0] /= entries[0].value();
    } else {
      Matrix matrix(size, size);
      matrix.setFromTriplets(entries.begin(), entries.end());
      const Eigen::SparseLU<Matrix, Ordering> factors(matrix);
      right = Vector(factors.solve(right));
    }
    for (const Index state : sets[set]) {
      values[state] = std::move(right[place[state]]);
      place[state] = -1;
    }
  }
  return values;
}

void time_eigen(const Trial& trial) {
  const std::map<std::string, std::vector<Rational> (*)(const RewardProcess&, bool)> orderings = {
      {"colamd", solve_by_lu<Eigen::COLAMDOrdering<int>>},
      {"amd", solve_by_lu<Eigen::AMDOrdering<int>>},
      {"natural", solve_by_lu<Eigen::NaturalOrdering<int>>}};
  const auto solve = orderings.at(trial.method.substr(trial.method.find('-') + 1));
  const RewardProcess process(trial);
  const bool whole = trial.method.starts_with("whole");
  measure(trial, [&] { return solve(process, whole); }, std::identity());
}

}  // namespace
}  // namespace rloracle::benchmarks

int main(int count, char** arguments) {
  return rloracle::benchmarks::run_trial(count, arguments, rloracle::benchmarks::time_eigen);
}
