#pragma once

#include <vector>

#include "rloracle/control/choices.hpp"
#include "rloracle/core/policy.hpp"

namespace rloracle::iterative {

/// Bellman sweeps on integers over one denominator, the unit. Each update rounds down by less than
/// two units in the last place; with enough factors in the unit it does not round at all.
class Sweeper {
 public:
  /// Without a policy, each state takes its best action.
  Sweeper(const Mdp& mdp, const std::optional<Policy>& policy, const Rational& discount,
          bool in_place);

  /// The most updates that build on one another within a sweep.
  [[nodiscard]] long depth() const { return depth_; }
  /// Starts from these values, with the least unit that holds them and the rewards exactly.
  void start_exactly(std::span<const Rational> values);
  void start_rounded(std::span<const Rational> values, long bits);
  /// The bits by which an exact sweep lengthens the unit.
  [[nodiscard]] double exact_growth() const;

  /// Returns the largest change.
  Rational sweep();
  [[nodiscard]] EnclosureVector values() const;

 private:
  void start(std::span<const Rational> values);
  [[nodiscard]] Integer row_denominators() const;

  control::DecisionProblem problem_;
  bool in_place_;
  long depth_ = 1;
  Integer unit_;
  Integer primes_;
  Integer growth_ = 1;
  std::vector<Integer> rewards_;
  std::vector<Integer> values_;
  std::vector<Integer> next_;
};

}  // namespace rloracle::iterative
