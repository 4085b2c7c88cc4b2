#pragma once

#include <functional>

#include "rloracle/linear/solve.hpp"
#include "rloracle/rules/experiment.hpp"

namespace rloracle {

/// Expected sums Σ factor^t term(S_t, arc_t) over an episode, from each state.
class ChainSums {
 public:
  /// The chain outlives this. If the factor is 1, its episodes must end.
  ChainSums(const Chain& chain, const Rational& factor, const Accuracy& accuracy);

  [[nodiscard]] std::vector<Enclosure> of(
      const std::function<Enclosure(Index state, const Arc& arc)>& term) const;
  /// The same, given each state's expected term.
  [[nodiscard]] std::vector<Enclosure> of(const EnclosureVector& one_step) const;

 private:
  const Chain& chain_;
  SparseMatrix transitions_;
  Accuracy accuracy_;
};

}  // namespace rloracle
