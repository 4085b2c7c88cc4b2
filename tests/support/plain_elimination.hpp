#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/policy.hpp"

// The textbook methods, in plain fractions, against which the engine is tested.
namespace rloracle::testing {

using DenseMatrix = std::vector<std::vector<Rational>>;

/// Gauss-Jordan elimination of x = b + P x. Empty if it is singular.
inline std::optional<std::vector<Rational>> eliminate(DenseMatrix p, std::vector<Rational> b) {
  const std::size_t size = b.size();
  for (std::size_t i = 0; i < size; ++i) p[i][i] -= 1;
  for (std::size_t k = 0; k < size; ++k) {
    std::size_t pivot = k;
    while (pivot < size && p[pivot][k] == 0) ++pivot;
    if (pivot == size) return std::nullopt;
    std::swap(p[k], p[pivot]);
    std::swap(b[k], b[pivot]);
    for (std::size_t i = 0; i < size; ++i) {
      if (i == k || p[i][k] == 0) continue;
      const Rational factor = p[i][k] / p[k][k];
      for (std::size_t j = k; j < size; ++j) {
        if (p[k][j] != 0) p[i][j] -= factor * p[k][j];
      }
      b[i] -= factor * b[k];
    }
  }
  for (std::size_t i = 0; i < size; ++i) b[i] /= -p[i][i];
  return b;
}

/// v_π for any weights by pair, if the equations have one solution.
template <class Weights>
std::optional<std::vector<Rational>> plain_values(const Mdp& mdp, const Weights& policy,
                                                  const Rational& discount) {
  DenseMatrix p(mdp.state_count(), std::vector<Rational>(mdp.state_count()));
  std::vector<Rational> b(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const Rational chance = policy[pair] * mdp.probability(outcome);
      b[mdp.state_of(pair)] += chance * mdp.reward(outcome);
      if (!outcome.terminated) p[mdp.state_of(pair)][outcome.next_state] += discount * chance;
    }
  }
  return eliminate(p, b);
}

}  // namespace rloracle::testing
