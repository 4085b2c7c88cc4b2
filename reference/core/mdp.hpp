#pragma once

#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "rloracle/core/labels.hpp"
#include "rloracle/core/rounded_pool.hpp"

namespace rloracle {

/// One term of p(s', r | s, a). The numbers are indices into the Mdp's pools.
struct Outcome {
  Index next_state;
  Index probability;
  Index reward;
  /// The episode ends here. True of every transition into a state without actions.
  bool terminated;
};

using IndexRange = std::ranges::iota_view<Index, Index>;

/// A finite Markov decision process in exact numbers; made by MdpBuilder.
///
/// A *pair* is a state with one of its available actions. Pairs are numbered by state and then by
/// action, and whatever is shaped like q is a vector over pairs. Each pair's outcomes are
/// distinct, and their probabilities are positive and sum to 1.
///
/// Where a number was given as a formula, probability() and reward() are fractions that stand in
/// for it, as in rounded(stand_in_bits). Only `solve` and `verify` prove results about the
/// formulas.
class Mdp {
 public:
  [[nodiscard]] const Labels& states() const { return states_; }
  [[nodiscard]] const Labels& actions() const { return actions_; }
  [[nodiscard]] Index state_count() const { return states_.size(); }
  [[nodiscard]] Index pair_count() const { return static_cast<Index>(pair_action_.size()); }
  [[nodiscard]] std::size_t outcome_count() const { return outcomes_.size(); }

  [[nodiscard]] IndexRange pairs(Index state) const {
    return {first_pair_[state], first_pair_[state + 1]};
  }
  [[nodiscard]] bool is_terminal(Index state) const { return pairs(state).empty(); }
  [[nodiscard]] Index state_of(Index pair) const { return pair_state_[pair]; }
  [[nodiscard]] Index action_of(Index pair) const { return pair_action_[pair]; }
  /// Empty if the action is not available in the state.
  [[nodiscard]] std::optional<Index> find_pair(Index state, Index action) const;
  /// "state 'a', action 'b'", for a message.
  [[nodiscard]] std::string describe_pair(Index pair) const;

  [[nodiscard]] std::span<const Outcome> outcomes(Index pair) const {
    return {outcomes_.data() + first_outcome_[pair], outcomes_.data() + first_outcome_[pair + 1]};
  }
  [[nodiscard]] const Rational& probability(const Outcome& outcome) const {
    return probabilities_[outcome.probability];
  }
  [[nodiscard]] const Rational& reward(const Outcome& outcome) const {
    return rewards_[outcome.reward];
  }
  [[nodiscard]] const NumberPool& probabilities() const { return probabilities_; }
  [[nodiscard]] const NumberPool& rewards() const { return rewards_; }

  /// Whether no number is a formula.
  [[nodiscard]] bool is_exact() const { return probabilities_.is_exact() && rewards_.is_exact(); }
  /// The same outcomes in the same order, with fractions within a relative 2^-bits of the formulas.
  [[nodiscard]] Mdp rounded(long bits) const;

 private:
  friend class MdpBuilder;

  void round_probabilities(const NumberPool& source, long bits, RoundedPool::Formulas formulas);

  Labels states_;
  Labels actions_;
  NumberPool probabilities_;
  NumberPool rewards_;
  std::vector<Index> first_pair_;
  std::vector<Index> pair_state_;
  std::vector<Index> pair_action_;
  std::vector<Index> first_outcome_;
  std::vector<Outcome> outcomes_;
};

}  // namespace rloracle
