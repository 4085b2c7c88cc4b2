#pragma once

#include <optional>
#include <vector>

#include "rloracle/control/choices.hpp"
#include "rloracle/control/mixing_solver.hpp"

namespace rloracle::control {

/// Policy iteration in doubles, with evaluations only as accurate as they need be, and with value
/// iteration between them to spread changes of policy. It only proposes: exact residuals judge.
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
    double total_change = 0;
    Index switches = 0;
    Index updates = 0;
    Index moved = 0;
  };

  static constexpr Index block_size = 64;

  [[nodiscard]] double value_of(Index row) const;
  /// Switches the state to a better row, if there is one, and returns its chosen row's value.
  double improve(Index state, Sweep& sweep);
  Sweep measure();
  void start_from_lower_bound();
  /// Where rewards are sparse, most actions tie, and policy iteration would inform one more state
  /// per round. This points those states at the others, and returns whether they were many.
  bool steer_toward_news();
  void find_predecessors();
  /// `only_stale` visits just the states whose successors have moved by more than the threshold.
  Sweep sweep_in_place(bool backward, double threshold, bool only_stale);
  /// Value iteration in place, for as long as it beats evaluation. True if all changes fell below
  /// the threshold.
  bool propagate(double threshold);
  /// Adds to the values what removes the residuals, up to a share `reduction` of them.
  bool evaluate(double reduction);

  const Choices& choices_;
  const Graph& pattern_;
  std::vector<double> entries_;
  Graph predecessors_;
  double largest_sum_ = 0;
  bool has_common_sum_ = false;
  bool has_proposed_ = false;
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
  std::vector<char> stale_;
  std::vector<char> stale_block_;
  /// Falls each time that value iteration gives up.
  double patience_ = 1;
  /// What an evaluation costs: little per bit if it factorises.
  double sweeps_per_bit_ = 4;
  Graph policy_pattern_;
  std::vector<double> policy_entries_;
};

}  // namespace rloracle::control
