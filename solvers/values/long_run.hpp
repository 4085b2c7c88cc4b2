#pragma once

#include "rloracle/linear/vectors.hpp"
#include "rloracle/values/closed_classes.hpp"

namespace rloracle {

/// The limits of a policy's chain, periodic or not, with any number of closed classes. P* is the
/// Cesàro limit of Pᵗ, in which an episode that has ended counts for 0.
///
/// Each closed class is cut at one reference state. Every episode then ends or reaches a cut, so
/// each limit is a series that the linear engine sums. Enclosures are proven, but are wider than
/// the accuracy by about the time that this takes.
class LongRun {
 public:
  LongRun(const Mdp& mdp, const Policy& policy, const Accuracy& accuracy);

  [[nodiscard]] const ChainStructure& structure() const { return structure_; }
  /// By state: whether the policy's next step can end the episode.
  [[nodiscard]] const std::vector<bool>& may_end() const { return may_end_; }
  /// Whether every episode runs for ever in one and the same closed class.
  [[nodiscard]] bool has_one_fate() const { return has_one_fate_; }

  /// By state: its stationary probability within its closed class, and 0 outside them.
  [[nodiscard]] EnclosureVector class_shares() const;
  /// By state: the sum of x over its closed class, and 0 outside them.
  [[nodiscard]] EnclosureVector class_totals(const EnclosureVector& x) const;
  /// By closed class: the mean of x under its stationary distribution.
  [[nodiscard]] EnclosureVector class_means(const EnclosureVector& x) const;

  /// P* x.
  [[nodiscard]] EnclosureVector limit(const EnclosureVector& x) const;
  /// The h with h = y + P h and P* h = 0, for a y with P* y = 0.
  [[nodiscard]] EnclosureVector deviation(const EnclosureVector& y) const;
  /// The expected sum of y before the episode ends or reaches a reference state.
  [[nodiscard]] EnclosureVector sum_until_cut(const EnclosureVector& y) const;

 private:
  Accuracy accuracy_;
  ChainStructure structure_;
  SparseMatrix transitions_;
  /// Closed classes by states: 1 at each member.
  SparseMatrix membership_;
  std::vector<bool> may_end_;
  bool has_one_fate_ = false;
  // By state, with no_index for the others: the class of a recurrent state, the class of any
  // acting state under has_one_fate, and the state itself if it is transient or no reference.
  std::vector<Index> class_of_;
  std::vector<Index> fate_;
  std::vector<Index> transient_;
  std::vector<Index> uncut_;
  /// The expected visits to each recurrent state per visit to its class's reference.
  EnclosureVector visits_;
};

/// Reward per step, and the total excess over it.
struct GainAndBias {
  GainAndBias(const LongRun& chain, const EnclosureVector& state_rewards)
      : gain(chain.limit(state_rewards)), bias(chain.deviation(state_rewards - gain)) {}

  EnclosureVector gain;
  EnclosureVector bias;
};

/// By pair: Σ p (r + bias') - gain.
[[nodiscard]] EnclosureVector differential_action_values(const Mdp& mdp,
                                                         const EnclosureVector& gain,
                                                         const EnclosureVector& bias);

/// By state: 1 if it has actions, and otherwise 0.
[[nodiscard]] EnclosureVector one_per_step(const Mdp& mdp);

}  // namespace rloracle
