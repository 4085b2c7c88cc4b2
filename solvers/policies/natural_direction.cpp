#include "rloracle/policies/natural_direction.hpp"

#include <map>

#include <boost/pending/disjoint_sets.hpp>
#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/dense/dense.hpp"

namespace rloracle {
namespace {

using dense::Matrix;

Rational pair_weight(const Surrogate& surrogate, Index pair) {
  return surrogate.state_weights[surrogate.mdp->state_of(pair)] * surrogate.policy[pair];
}

/// The diagonal blocks of F. A table of logits has one for each state.
std::vector<std::vector<Index>> coupled_parameters(const Surrogate& surrogate,
                                                   const LogitFeatures& scores) {
  boost::disjoint_sets_with_storage<> sets(scores.parameters);
  std::vector<bool> scored(scores.parameters);
  for (Index pair = 0; pair < scores.by_pair.size(); ++pair) {
    if (pair_weight(surrogate, pair).is_zero()) continue;
    for (const auto& entry : scores.by_pair[pair]) {
      sets.union_set(scores.by_pair[pair][0].first, entry.first);
      scored[entry.first] = true;
    }
  }
  std::map<std::size_t, std::vector<Index>> by_root;
  for (Index k = 0; k < scores.parameters; ++k) {
    if (scored[k]) by_root[sets.find_set(k)].push_back(k);
  }
  std::vector<std::vector<Index>> blocks;
  for (auto& [root, block] : by_root) {
    if (block.size() > most_coupled_parameters) {
      throw LimitError(fmt::format("the Fisher matrix couples {} parameters, and the limit is {}",
                                   block.size(), most_coupled_parameters));
    }
    blocks.push_back(std::move(block));
  }
  return blocks;
}

std::vector<LogitFeatures::Row> fisher_rows(const Surrogate& surrogate,
                                            const LogitFeatures& scores) {
  std::vector<std::map<Index, Rational>> sums(scores.parameters);
  for (Index pair = 0; pair < scores.by_pair.size(); ++pair) {
    const Rational weight = pair_weight(surrogate, pair);
    if (weight.is_zero()) continue;
    for (const auto& [i, x] : scores.by_pair[pair]) {
      for (const auto& [j, y] : scores.by_pair[pair]) sums[i][j] += weight * (x * y);
    }
  }
  std::vector<LogitFeatures::Row> rows;
  rows.reserve(sums.size());
  for (const auto& row : sums) rows.emplace_back(row.begin(), row.end());
  return rows;
}

}  // namespace

NaturalDirection natural_direction(const Surrogate& surrogate, const LogitFeatures& scores,
                                   const Rational& damping) {
  const std::vector<std::vector<Index>> blocks = coupled_parameters(surrogate, scores);
  NaturalDirection result{.fisher = fisher_rows(surrogate, scores),
                          .gradient = scores.chained<Rational>(surrogate.terms),
                          .direction = std::vector<Rational>(scores.parameters)};
  for (const std::vector<Index>& block : blocks) {
    Matrix<Rational> matrix;
    std::vector<Rational> right;
    for (const Index i : block) {
      auto& row = matrix.emplace_back(block.size());
      for (const auto& [j, x] : result.fisher[i]) {
        row[std::ranges::lower_bound(block, j) - block.begin()] = i == j ? x + damping : x;
      }
      right.push_back(result.gradient[i]);
    }
    // The gradient is a sum of scores, and so lies in the range of F.
    const auto set = dense::solutions(std::move(matrix), right);
    const std::vector<Rational> shortest = dense::nearest_point(
        set.particular.value(), set.free_directions, std::vector<Rational>(block.size()));
    for (std::size_t k = 0; k < block.size(); ++k) result.direction[block[k]] = shortest[k];
  }
  return result;
}

}  // namespace rloracle
