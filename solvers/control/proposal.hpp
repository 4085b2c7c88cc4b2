#pragma once

#include <vector>

#include "rloracle/control/choices.hpp"

namespace rloracle::control {

/// Modified policy iteration in doubles. It only proposes: exact residuals judge its results.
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

  /// Switches the state to a better row, if there is one, and returns its chosen row's value.
  double improve(Index state, Sweep& sweep);
  Sweep measure();
  void sweep_in_place();
  void extract_policy();
  bool iterate_shifted(double reduction);

  const Choices& choices_;
  const Graph& pattern_;
  std::vector<double> entries_;
  /// What every row sums to, if no episode ends and that is below 1; otherwise 0.
  double common_sum_ = 0;

  std::vector<double> rewards_;
  std::vector<double> values_;
  std::vector<double> residuals_;
  std::vector<Index> chosen_;
  double switch_margin_ = 0;
  Graph policy_pattern_;
  std::vector<double> policy_entries_;
};

}  // namespace rloracle::control
