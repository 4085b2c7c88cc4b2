#include "rloracle/games/self_play.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/rules/distributions.hpp"
#include "rloracle/sampling/random_stream.hpp"

namespace rloracle::games {
namespace {

constexpr double logit_step_size = 0.1;
constexpr double value_step_size = 0.1;
/// Without random openings, play soon keeps to a few lines and learns nothing of the others.
constexpr Index longest_opening = 7;
constexpr double thousand = 1000;

class SelfPlayer {
 public:
  void play_and_learn(RandomStream random) {
    const std::vector<Position>& all = positions();
    std::vector<Turn> turns;
    Index here = 0;
    for (Index left = random.below(longest_opening + 1); left > 0 && !all[here].finished();
         --left) {
      here = all[here].moves[random.below(static_cast<Index>(all[here].moves.size()))].next;
    }
    while (!all[here].finished()) {
      Turn& turn = turns.emplace_back(Turn{here, chances_at(here)});
      double left = random.uniform();
      while (turn.move + 1 < turn.chances.size() && left >= turn.chances[turn.move]) {
        left -= turn.chances[turn.move++];
      }
      here = all[here].moves[turn.move].next;
    }
    for (const auto& [position, chances, taken] : turns) {
      const Step<double> step{
          .value = values_[position],
          .reward = static_cast<double>(payoff_at(all[here], all[position].mover, Payoff::outcome)),
          .terminated = true};
      const std::span<double> logits = logits_at(position);
      for (std::size_t move = 0; move < logits.size(); ++move) {
        logits[move] += logit_change(td_error(step, 1.0),
                                     softmax_score(move == taken, chances[move]), logit_step_size);
      }
      values_[position] = td_update(step, 1.0, value_step_size);
    }
  }

  [[nodiscard]] SelfPlayed rounded() {
    std::vector<Rational> shares;
    std::vector<double> values;
    for (Index position = 0; position < values_.size(); ++position) {
      values.push_back(std::round(values_[position] * thousand) / thousand);
      if (positions()[position].finished()) continue;
      std::vector<long> weights;
      for (const double chance : chances_at(position)) {
        // An untouched position has such chances as 1/5, which rounding must not lift.
        weights.push_back(std::max(1L, std::lround(std::ceil(chance * thousand - 1e-6))));
      }
      const long total = std::accumulate(weights.begin(), weights.end(), 0L);
      for (const long weight : weights) shares.push_back(fraction(weight, total));
    }
    return {{game_tree(), shares}, std::move(values)};
  }

 private:
  struct Turn {
    Index position;
    std::vector<double> chances;
    std::size_t move = 0;
  };

  std::span<double> logits_at(Index position) {
    const IndexRange pairs = game_tree().pairs(position);
    return {&logits_[pairs.front()], pairs.size()};
  }
  std::vector<double> chances_at(Index position) {
    std::vector<double> chances = log_softmax<double>(logits_at(position));
    for (double& chance : chances) chance = std::exp(chance);
    return chances;
  }

  std::vector<double> logits_ = std::vector<double>(game_tree().pair_count());
  std::vector<double> values_ = std::vector<double>(positions().size());
};

}  // namespace

SelfPlayed train_by_self_play(long games, std::uint64_t seed) {
  if (games > most_self_play_games) {
    throw LimitError(fmt::format("self-play may have at most {} games", most_self_play_games));
  }
  SelfPlayer player;
  for (long game = 0; game < games; ++game) {
    report_progress("self-play", static_cast<double>(game), static_cast<double>(games));
    player.play_and_learn(RandomStream(seed, game));
  }
  return player.rounded();
}

}  // namespace rloracle::games
