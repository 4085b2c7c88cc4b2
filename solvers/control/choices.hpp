#pragma once

#include <vector>

#include "rloracle/linear/vectors.hpp"

namespace rloracle::control {

/// The structure of a decision problem. Each state chooses one of its rows, which are consecutive.
struct Choices {
  /// By state, with one more entry at the end.
  std::vector<Index> first_row;
  /// By row: whether the episode can end on it.
  std::vector<bool> may_end;

  [[nodiscard]] Index state_count() const { return static_cast<Index>(first_row.size() - 1); }
  [[nodiscard]] IndexRange rows(Index state) const {
    return {first_row[state], first_row[state + 1]};
  }
  /// By row: its state.
  [[nodiscard]] std::vector<Index> owners() const;
};

/// The equations v = max over a state's rows of (rewards + transitions v); 0 without rows.
struct DecisionProblem {
  Choices choices;
  /// Rows by states, with the discount applied.
  SparseMatrix transitions;
  EnclosureVector rewards;

  /// Its rows are the Mdp's pairs.
  [[nodiscard]] static DecisionProblem of(const Mdp& mdp, const Rational& discount);

  /// By row: rewards + transitions v.
  [[nodiscard]] EnclosureVector backup(const EnclosureVector& v) const {
    return apply(transitions, v, rewards);
  }
  /// The values of the policy that takes these rows.
  [[nodiscard]] EnclosureVector evaluate(const std::vector<Index>& chosen,
                                         const Accuracy& accuracy) const;
};

/// By state: its first row with the largest midpoint, or no_index.
[[nodiscard]] std::vector<Index> best_rows(const Choices& choices, const EnclosureVector& q);

/// By row: whether its midpoint is within the margin of that of its state's best row.
[[nodiscard]] std::vector<bool> rows_near_best(const Choices& choices, const EnclosureVector& q,
                                               const std::vector<Index>& best,
                                               const Rational& margin);

}  // namespace rloracle::control
