#pragma once

#include <optional>
#include <vector>

#include "rloracle/control/choices.hpp"
#include "rloracle/control/mixing_solver.hpp"

namespace rloracle::control {

/// Policy iteration in doubles, with evaluations only as accurate as they need be. It only
/// proposes: exact residuals judge its results.
class Proposer {
 public:
  explicit Proposer(const DecisionProblem& problem);

  /// Values for these rewards by row, with a Bellman residual near the tolerance, or as near as
  /// doubles allow. Starts from `chosen`, and leaves its policy there. Empty if it gets nowhere.
  [[nodiscard]] std::vector<double> propose(std::vector<double> rewards, std::vector<Index>& chosen,
                                            double tolerance);

 private:
  struct Sweep {
    double residual = 0;
    double largest_value = 0;
    Index switches = 0;
  };

  [[nodiscard]] double value_of(Index row) const;
  /// Switches the state to a better row, if there is one, and returns its chosen row's value.
  double improve(Index state, Sweep& sweep);
  Sweep measure();
  void sweep_in_place();
  /// Adds to the values what removes the residuals, up to a share `reduction` of them.
  bool evaluate(double reduction);

  const Choices& choices_;
  const Graph& pattern_;
  std::vector<double> entries_;
  bool has_common_sum_ = false;
  std::optional<MixingSolver> mixing_;

  std::vector<double> rewards_;
  std::vector<double> values_;
  std::vector<double> residuals_;
  std::vector<Index> chosen_;
  double switch_margin_ = 0;
  /// A bound on how much any two rows' values have moved against each other so far.
  double movement_ = 0;
  /// By state: the movement up to which no other row can overtake the chosen one.
  std::vector<double> safe_until_;
  Graph policy_pattern_;
  std::vector<double> policy_entries_;
};

}  // namespace rloracle::control
