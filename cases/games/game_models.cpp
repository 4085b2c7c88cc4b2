// Tic-tac-toe as Markov decision processes.

#include "rloracle/board/tic_tac_toe.hpp"
#include "rloracle/cases/generators.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle::games {
namespace {

/// With the cells as its actions.
class GameBuilder : public MdpBuilder {
 public:
  GameBuilder(Side side, Payoff payoff) : side_(side), payoff_(payoff) {
    for (Index cell = 0; cell < cell_count; ++cell) actions.intern(std::to_string(cell));
    for (const int reward : {-1, 0, 1}) pooled_rewards_.push_back(rewards.intern(reward));
  }

  void add_row(Index state, Index cell, const Position& reached, Index next_state, Index chance) {
    const int reward = reached.finished() ? payoff_at(reached, side_, payoff_) : 0;
    rows.push_back(
        {state, cell, {next_state, chance, pooled_rewards_[reward + 1], reached.finished()}});
  }

 private:
  Side side_;
  Payoff payoff_;
  std::vector<Index> pooled_rewards_;
};

Mdp tree_paying(Side side, Payoff payoff) {
  GameBuilder builder(side, payoff);
  const Index certain = builder.probabilities.intern(1);
  for (const Position& position : positions()) {
    const Index state = builder.states.intern(position.label);
    for (const auto [cell, next] : position.moves) {
      builder.add_row(state, cell, positions()[next], next, certain);
    }
  }
  return std::move(builder).build();
}

/// For any model whose states with actions are positions.
Policy minimax_policy_of(const Mdp& mdp) {
  std::vector<bool> optimal;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    const Position& position = positions()[position_named(mdp.states()[state])];
    for (const Move& move : position.moves) optimal.push_back(is_optimal(position, move));
  }
  return favouring(mdp, [&](Index pair) -> bool { return optimal[pair]; });
}

Model game_model(Mdp mdp) {
  Model model{std::move(mdp)};
  model.discount = 1;

  model.policies.emplace("minimax", minimax_policy_of(model.mdp));
  return model;
}

Model tic_tac_toe(const CaseSettings& settings) {
  enum Opponent { uniform, minimax, none };
  const auto side = static_cast<Side>(settings.whole("side"));
  const auto payoff = static_cast<Payoff>(settings.whole("reward"));
  const int opponent = settings.whole("opponent");
  if (opponent != none) {
    return game_against(opponent == uniform ? Policy::uniform(game_tree()) : minimax_policy(), side,
                        payoff);
  }
  Model model = game_model(tree_paying(side, payoff));
  model.start = start_in(model.mdp, positions()[0].label);
  return model;
}

}  // namespace

const Mdp& game_tree() {
  static const Mdp tree = tree_paying(Side::x, Payoff::outcome);
  return tree;
}

Policy minimax_policy() { return minimax_policy_of(game_tree()); }

Model game_against(const Policy& opponent, Side side, Payoff payoff) {
  if (!opponent.pool().is_exact()) {
    throw InputError("the opponent's probabilities are formulas; give them as numbers");
  }
  const std::vector<Position>& all = positions();
  GameBuilder builder(side, payoff);
  const auto is_own = [&](const Position& at) { return at.mover == side && !at.finished(); };
  const auto end = static_cast<Index>(std::ranges::count_if(all, is_own));
  std::vector<Index> state_of;
  for (const Position& at : all) {
    state_of.push_back(is_own(at) ? builder.states.intern(at.label) : end);
  }
  builder.states.intern("end");
  const Index certain = builder.probabilities.intern(1);
  std::vector<Index> chances;
  for (Index k = 0; k < opponent.pool().size(); ++k) {
    chances.push_back(builder.probabilities.intern(opponent.pool()[k]));
  }
  for (Index from = 0; from < all.size(); ++from) {
    if (state_of[from] == end) continue;
    for (const auto [cell, next] : all[from].moves) {
      if (all[next].finished()) builder.add_row(state_of[from], cell, all[next], end, certain);
      for (Index pair = *game_tree().pairs(next).begin(); const Move& reply : all[next].moves) {
        builder.add_row(state_of[from], cell, all[reply.next], state_of[reply.next],
                        chances[opponent.pool_index(pair++)]);
      }
    }
  }
  Model model = game_model(std::move(builder).build());
  StateDistribution start(end + 1);
  if (side == Side::x) start[0] = 1;
  for (const Move& opening : all[0].moves) {
    if (side == Side::o) start[state_of[opening.next]] = opponent[opening.cell];
  }
  model.start = std::move(start);
  return model;
}

}  // namespace rloracle::games

namespace rloracle {

std::vector<CaseGenerator> game_cases() {
  const auto choice = [](std::string name, std::span<const std::string_view> words) {
    return CaseParameter{std::move(name),  0,    0,
                         words.size() - 1, true, {words.begin(), words.end()}};
  };
  constexpr std::array<std::string_view, 3> opponents = {"uniform", "minimax", "none"};
  return {{{.name = "tic-tac-toe",
            .description = "Play one side against a fixed opponent",
            .source = "Sutton and Barto, 2nd ed., section 1.5",
            .states = 2424,
            .actions = games::cell_count,
            .parameters = {choice("side", games::side_names), choice("opponent", opponents),
                           choice("reward", games::payoff_names)},
            .variants = {"side=o", "opponent=minimax"},
            .stored_briefly = true},
           games::tic_tac_toe}};
}

}  // namespace rloracle
