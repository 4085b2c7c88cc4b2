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
  /// The same for formulas, with fractions standing in for them as in an Mdp.
  [[nodiscard]] static Policy of_reals(const Mdp& mdp, std::span<const Real> by_pair);

  /// Equal probability on each action that is available in the state.
  [[nodiscard]] static Policy uniform(const Mdp& mdp);
  /// Takes pair `chosen[s]` in state s. The entries of terminal states are ignored.
  [[nodiscard]] static Policy deterministic(const Mdp& mdp, std::span<const Index> chosen);

  [[nodiscard]] const Rational& operator[](Index pair) const { return pool_[index_[pair]]; }
  [[nodiscard]] bool takes(Index pair) const { return (*this)[pair].sign() != 0; }

  [[nodiscard]] const NumberPool& pool() const { return pool_; }
  [[nodiscard]] Index pool_index(Index pair) const { return index_[pair]; }

  /// With fractions within a relative 2^-bits of the formulas.
  [[nodiscard]] Policy rounded(const Mdp& mdp, long bits) const;

 private:
  explicit Policy(const Mdp& mdp) : index_(mdp.pair_count()) {}
  void round(const Mdp& mdp, long bits, RoundedPool::Formulas formulas);

  NumberPool pool_;
  std::vector<Index> index_;
};

/// The probability of each state, summing to 1.
class StateDistribution : public std::vector<Rational> {
 public:
  using vector::vector;
  StateDistribution(std::vector<Rational> by_state) : vector(std::move(by_state)) {}
  /// With fractions standing in for the formulas. Throws InputError unless they are a distribution.
  [[nodiscard]] static StateDistribution of_reals(std::vector<Real> by_state);

  [[nodiscard]] bool is_exact() const { return reals_.empty(); }
  [[nodiscard]] Real real(Index state) const {
    return is_exact() ? Real((*this)[state]) : reals_[state];
  }
  /// With fractions within a relative 2^-bits of the formulas.
  [[nodiscard]] StateDistribution rounded(long bits) const;

 private:
  std::vector<Real> reals_;
};

}  // namespace rloracle
