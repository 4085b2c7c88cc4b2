#pragma once

#include "rloracle/control/reachability.hpp"

namespace rloracle::control {

/// An undiscounted problem with each zero-reward end component made one state, its leader, which
/// has all of the component's ways out and one more row: to stop, for 0. Staying for ever thus
/// becomes a way to end, and the optimality equations lose their spurious solutions.
struct Quotient {
  Quotient(const Mdp& mdp, const DecisionProblem& whole);

  /// The end components whose outcomes all pay 0.
  EndComponents loops;
  /// By state: the state that stands for it.
  std::vector<Index> image;
  /// By row of `problem`: its pair, or no_index for stopping.
  std::vector<Index> pair_of;
  /// Over the same states; those that another stands for have no rows.
  DecisionProblem problem;
};

}  // namespace rloracle::control
