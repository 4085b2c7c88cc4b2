#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "rloracle/rules/updates.hpp"

// Selection and backup in a tree search that priors and values guide, for two players whose
// rewards sum to 0. Silver et al., Mastering the game of Go without human knowledge, 2017.
namespace rloracle {

/// What stands in for the mean value of a move that has no visits.
enum class Unvisited { zero, parent_value, parent_mean, loss, infinite };

/// Whose return a backup gives to a move. The first is right: that of the player who makes it.
enum class Perspective {
  mover,
  rewards_keep_sign,
  leaf_of_other,
  flips_always,
  flips_never,
  /// The same where the result of a game is a leaf's value, for the player who would move next.
  flips_never_from_end,
  flips_at_leaf_only,
  rewards_of_other,
  opposite,
  root_player,
};

/// Which of the best moves is taken. `prior` takes the first of those with the largest prior.
enum class TieRule { undeclared, prior, first, last };

/// How a search departs from the rules below. The default departs in nothing.
struct SearchVariation {
  bool parent_counts_itself = false;
  Unvisited unvisited = Unvisited::zero;
  bool constant_grows = false;
  bool total_for_mean = false;
  /// A move's values are kept for the player who moves after it.
  bool keeps_for_child = false;
  Perspective perspective = Perspective::mover;
  TieRule ties = TieRule::undeclared;
  bool shares_transpositions = false;
};

/// One form of a fault or convention of function_faults(), and what it shows in.
struct SearchForm {
  enum Place : unsigned { selection = 1, backup = 2, alternating_game = 4 };

  std::string_view fault;
  /// What follows the name and a colon.
  std::string_view label;
  unsigned places;
  void (*vary)(SearchVariation&);
};
/// The forms of one fault are together.
[[nodiscard]] std::span<const SearchForm> search_forms();

/// The statistics of a move, or the sums of those of a node's moves.
template <class Scalar>
struct Tally {
  long visits = 0;
  Scalar value_sum = Scalar(0);
};

/// c √(Σ N), the factor that a node's moves share.
template <class Scalar>
[[nodiscard]] Scalar puct_weight(const Scalar& constant, long parent_visits,
                                 const SearchVariation& variation = {}) {
  using std::log, std::sqrt;
  const Scalar count(static_cast<double>(parent_visits + (variation.parent_counts_itself ? 1 : 0)));
  if (!variation.constant_grows) return constant * sqrt(count);
  const Scalar base(19652);  // AlphaZero's
  return (constant + log((count + base + Scalar(1)) / base)) * sqrt(count);
}

/// `parent_value` is the evaluation of the node, for the player who chooses.
template <class Scalar>
[[nodiscard]] Scalar unvisited_value(const Tally<Scalar>& parent, const Scalar& parent_value,
                                     const SearchVariation& variation) {
  switch (variation.unvisited) {
    case Unvisited::zero:
    case Unvisited::infinite:
      break;
    case Unvisited::parent_value:
      return parent_value;
    case Unvisited::parent_mean:
      return (parent_value + (variation.keeps_for_child ? -parent.value_sum : parent.value_sum)) /
             Scalar(static_cast<double>(parent.visits + 1));
    case Unvisited::loss:
      return Scalar(-1);
  }
  return Scalar(0);
}

/// Q + weight P / (1 + N), where Q = W / N, or `unvisited`. The legal move of the largest is taken.
template <class Scalar>
[[nodiscard]] Scalar puct_score(const Tally<Scalar>& move, const Scalar& prior,
                                const Scalar& weight, const Scalar& unvisited,
                                const SearchVariation& variation = {}) {
  if (move.visits == 0) {
    return variation.unvisited == Unvisited::infinite ? Scalar(1e30) : unvisited + weight * prior;
  }
  const auto visits = static_cast<double>(move.visits);
  const Scalar value = variation.total_for_mean ? move.value_sum : move.value_sum / Scalar(visits);
  return (variation.keeps_for_child ? -value : value) + weight * prior / Scalar(visits + 1);
}

/// A move on the way from the root to a leaf. The reward is its player's.
template <class Scalar>
struct PathStep {
  int player;
  Scalar reward;
};

/// What each move of the path adds to its value sum: G = r + γ G' if its player also moves next,
/// and r - γ G' if not. The last G' is the leaf's value, for the player who is to move there.
template <class Scalar>
void back_up(std::span<const PathStep<Scalar>> path, int leaf_player, const Scalar& leaf_value,
             const Scalar& discount, std::span<Scalar> returns,
             const SearchVariation& variation = {}) {
  using enum Perspective;
  const Perspective view = variation.perspective;
  // The return is in two parts, since some faults give them different signs.
  Scalar earned(0);
  Scalar estimated = view == leaf_of_other ? -leaf_value : leaf_value;
  int next_player = leaf_player;
  for (std::size_t t = path.size(); t-- > 0;) {
    const auto& [player, reward] = path[t];
    const bool turn_passes = player != next_player;
    const bool keeps = view == flips_never || view == flips_never_from_end ||
                       (view == flips_at_leaf_only && t + 1 < path.size());
    const bool flips = view == flips_always || (turn_passes && !keeps);
    earned = discounted_return(
        view == rewards_of_other || view == flips_never_from_end ? -reward : reward,
        flips && view != rewards_keep_sign ? -earned : earned, discount);
    estimated = discount * (flips ? -estimated : estimated);
    const bool for_other = view == opposite || (view == root_player && player != path[0].player);
    const bool negated = for_other != (variation.keeps_for_child && turn_passes);
    returns[t] = negated ? -(earned + estimated) : earned + estimated;
    next_player = player;
  }
}

}  // namespace rloracle
