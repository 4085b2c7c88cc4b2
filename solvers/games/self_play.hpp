#pragma once

#include "rloracle/games/puct_search.hpp"

namespace rloracle::games {

inline constexpr long most_self_play_games = 10'000'000;

struct SelfPlayed {
  Policy policy;
  /// By position, for its mover; 0 where no game went.
  std::vector<double> values;
};

/// Trains one table of softmax logits for both sides by REINFORCE, and a table of values, its
/// baseline, towards the outcomes of the same games. Each game opens with 0 to 7 uniform moves,
/// from which nothing is learned. Game k draws from the Philox stream (seed, k).
/// The results are rounded, so that the last bits of a platform's exp do not show: the values to
/// thousandths, and each probability up to thousandths, in proportion to which the policy moves.
[[nodiscard]] SelfPlayed train_by_self_play(long games, std::uint64_t seed);

}  // namespace rloracle::games
