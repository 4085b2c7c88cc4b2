#pragma once

#include <cmath>
#include <span>

#include "rloracle/rules/updates.hpp"

// Selection and backup in a tree search that priors and values guide, for two players whose
// rewards sum to 0. Silver et al., Mastering the game of Go without human knowledge, 2017.

namespace rloracle::fault {
/// In never-flipped-end the result of a game is a leaf's value, for the player who would move next.
inline constexpr Fault mcts_wrong_perspective{
    .name = "mcts-wrong-perspective",
    .remedy =
        "Give each move the return of the player who makes it: values and rewards change "
        "sign exactly when the player to move changes.",
    .forms = {{.name = "rewards-keep-sign", .only_in = place::backup | place::game},
              {.name = "leaf", .only_in = place::backup | place::game},
              {.name = "always-flipped", .only_in = place::backup},
              {.name = "never-flipped", .only_in = place::backup | place::game},
              {.name = "never-flipped-end", .only_in = place::game},
              {.name = "flipped-once", .only_in = place::backup | place::game},
              {.name = "rewards", .only_in = place::backup | place::game},
              {.name = "opposite", .only_in = place::backup | place::game},
              {.name = "root-player", .only_in = place::backup | place::game}}};
inline constexpr Fault puct_total_for_mean{.name = "puct-total-for-mean",
                                           .remedy = "Divide a move's value sum by its visits.",
                                           .forms = {{.only_in = place::selection | place::game}}};
inline constexpr Fault puct_parent_plus_one{
    .name = "puct-parent-plus-one",
    .convention = true,
    .remedy =
        "Take the root of the sum of the moves' visits, without the visit that "
        "expanded the node.",
    .forms = {{.only_in = place::selection | place::game}}};
inline constexpr Fault puct_unvisited{
    .name = "puct-unvisited",
    .convention = true,
    .remedy = "Give a move without visits the value 0.",
    .forms = {{.name = "parent-value", .only_in = place::selection | place::game},
              {.name = "parent-mean", .only_in = place::selection | place::game},
              {.name = "loss", .only_in = place::selection | place::game},
              {.name = "infinite", .only_in = place::selection | place::game}}};
inline constexpr Fault puct_growing_constant{
    .name = "puct-growing-constant",
    .convention = true,
    .remedy = "Do not add log((N + 19653) / 19652) to the constant.",
    .forms = {{.only_in = place::selection | place::game}}};
/// In a whole search its two changes of sign cancel.
inline constexpr Fault mcts_child_perspective{
    .name = "mcts-child-perspective",
    .convention = true,
    .remedy =
        "Keep a move's values for the player who makes it. If they are kept for the "
        "next player, selection and backup must both do so.",
    .forms = {{.only_in = place::selection | place::backup}}};
inline constexpr Fault mcts_transpositions{
    .name = "mcts-transpositions",
    .convention = true,
    .remedy = "Keep statistics by path, and not by position.",
    .forms = {{.only_in = place::game}}};
/// `prior` takes the first of the best moves with the largest prior.
inline constexpr Fault puct_ties{
    .name = "puct-ties",
    .convention = true,
    .remedy = "Declare the rule that the search follows at a node without visits, or none.",
    .forms = {{.name = "prior", .only_in = place::game},
              {.name = "first", .only_in = place::game},
              {.name = "last", .only_in = place::game}}};
}  // namespace rloracle::fault

namespace rloracle {

/// The statistics of a move, or the sums of those of a node's moves.
template <class Scalar>
struct Tally {
  long visits = 0;
  Scalar value_sum = Scalar(0);
};

/// c √(Σ N), the factor that a node's moves share.
template <class Scalar>
[[nodiscard]] inline Scalar puct_weight(const Scalar& constant, long parent_visits,
                                        const Variation& variation = no_variation) {
  using std::log, std::sqrt;
  const Scalar count(
      static_cast<double>(parent_visits + (variation.has(fault::puct_parent_plus_one) ? 1 : 0)));
  if (!variation.has(fault::puct_growing_constant)) return constant * sqrt(count);
  const Scalar base(19652);  // AlphaZero's
  return (constant + log((count + base + Scalar(1)) / base)) * sqrt(count);
}

/// `parent_value` is the evaluation of the node, for the player who chooses.
template <class Scalar>
[[nodiscard]] inline Scalar unvisited_value(const Tally<Scalar>& parent, const Scalar& parent_value,
                                            const Variation& variation) {
  if (variation.has(fault::puct_unvisited["parent-value"])) return parent_value;
  if (variation.has(fault::puct_unvisited["parent-mean"])) {
    return (parent_value +
            (variation.has(fault::mcts_child_perspective) ? -parent.value_sum : parent.value_sum)) /
           Scalar(static_cast<double>(parent.visits + 1));
  }
  if (variation.has(fault::puct_unvisited["loss"])) return Scalar(-1);
  return Scalar(0);
}

/// Q + weight P / (1 + N), where Q = W / N, or `unvisited`. The legal move of the largest is taken.
template <class Scalar>
[[nodiscard]] inline Scalar puct_score(const Tally<Scalar>& move, const Scalar& prior,
                                       const Scalar& weight, const Scalar& unvisited,
                                       const Variation& variation = no_variation) {
  if (move.visits == 0) {
    return variation.has(fault::puct_unvisited["infinite"]) ? Scalar(1e30)
                                                            : unvisited + weight * prior;
  }
  const auto visits = static_cast<double>(move.visits);
  const Scalar value =
      variation.has(fault::puct_total_for_mean) ? move.value_sum : move.value_sum / Scalar(visits);
  return (variation.has(fault::mcts_child_perspective) ? -value : value) +
         weight * prior / Scalar(visits + 1);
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
             const Variation& variation = no_variation) {
  constexpr const Fault& wrong = fault::mcts_wrong_perspective;
  // The return is in two parts, since some faults give them different signs.
  Scalar earned(0);
  Scalar estimated = variation.has(wrong["leaf"]) ? -leaf_value : leaf_value;
  int next_player = leaf_player;
  for (std::size_t t = path.size(); t-- > 0;) {
    const auto& [player, reward] = path[t];
    const bool turn_passes = player != next_player;
    const bool keeps = variation.has(wrong["never-flipped"], wrong["never-flipped-end"]) ||
                       (variation.has(wrong["flipped-once"]) && t + 1 < path.size());
    const bool flips = variation.has(wrong["always-flipped"]) || (turn_passes && !keeps);
    const bool pays_other = variation.has(wrong["rewards"], wrong["never-flipped-end"]);
    earned = discounted_return(
        pays_other ? -reward : reward,
        flips && !variation.has(wrong["rewards-keep-sign"]) ? -earned : earned, discount);
    estimated = discount * (flips ? -estimated : estimated);
    const bool for_other = variation.has(wrong["opposite"]) ||
                           (variation.has(wrong["root-player"]) && player != path[0].player);
    const bool negated = for_other != (variation.has(fault::mcts_child_perspective) && turn_passes);
    returns[t] = negated ? -(earned + estimated) : earned + estimated;
    next_player = player;
  }
}

[[nodiscard]] inline Faults search_faults() {
  return {&fault::mcts_wrong_perspective, &fault::puct_total_for_mean,
          &fault::puct_parent_plus_one,   &fault::puct_unvisited,
          &fault::puct_growing_constant,  &fault::mcts_child_perspective,
          &fault::mcts_transpositions,    &fault::puct_ties};
}

}  // namespace rloracle
