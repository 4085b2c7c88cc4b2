#pragma once

#include <optional>

#include "rloracle/verify/sums.hpp"

namespace rloracle::verifier {

/// A horizon's steps for the values, as multiples of one 1 / grid, where the discount and the
/// probabilities have a common denominator of one word. Unlike sums of balls, they never
/// join denominators.
class GridSteps {
 public:
  /// Without a grid the steps are exact, and each refines the grid by that denominator. Empty if it
  /// is longer, or if an exact grid would grow long, which the values themselves need not.
  [[nodiscard]] static std::optional<GridSteps> of(const Mdp& mdp, const Question& question,
                                                   const std::optional<Integer>& grid);

  /// Sets v to the values with one step more. `later` is at first all 0, and then the last result.
  void step_back(const Balls& later, Balls& v);

 private:
  struct Term {
    Index next_state;
    std::uint64_t weight;
  };
  /// One action or, under a policy, their mean: (pay + Σ weight · later) / denominator.
  struct Row {
    Integer pay;
    bool pay_is_rounded = false;
    std::size_t end_term = 0;
  };

  GridSteps(const Mdp& mdp, Integer grid) : mdp_(&mdp), grid_(std::move(grid)) {}
  /// Sets the row's sum in units, and returns its radius after the division.
  std::uint64_t sum_row(std::size_t row, const Balls& later, Integer& sum) const;

  const Mdp* mdp_;
  Integer grid_;
  /// Of exact steps: how much finer the grid has become.
  std::optional<Integer> refinement_;
  std::uint64_t denominator_ = 1;
  /// By state, with one more at the end.
  std::vector<std::size_t> first_row_ = {0};
  std::vector<Row> rows_;
  std::vector<Term> terms_;
};

}  // namespace rloracle::verifier
