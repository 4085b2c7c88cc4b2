#pragma once

#include <span>
#include <vector>

#include "rloracle/core/mdp.hpp"

namespace rloracle {

/// π(a | s) for each pair of one Mdp. In every state with actions it sums to 1.
class Policy {
 public:
  /// Throws InputError, naming the state, unless `by_pair` is a distribution in every state.
  Policy(const Mdp& mdp, std::span<const Rational> by_pair);

  /// Equal probability on each action that is available in the state.
  [[nodiscard]] static Policy uniform(const Mdp& mdp);
  /// Takes pair `chosen[s]` in state s. The entries of terminal states are ignored.
  [[nodiscard]] static Policy deterministic(const Mdp& mdp, std::span<const Index> chosen);

  [[nodiscard]] const Rational& operator[](Index pair) const { return pool_[index_[pair]]; }
  [[nodiscard]] bool takes(Index pair) const { return (*this)[pair].sign() != 0; }

  [[nodiscard]] const NumberPool& pool() const { return pool_; }
  [[nodiscard]] Index pool_index(Index pair) const { return index_[pair]; }

 private:
  explicit Policy(const Mdp& mdp) : index_(mdp.pair_count()) {}

  NumberPool pool_;
  std::vector<Index> index_;
};

/// The probability of each state, summing to 1.
using StateDistribution = std::vector<Rational>;

}  // namespace rloracle
