#include "rloracle/cases/generators.hpp"
#include "rloracle/cases/grid_builder.hpp"

namespace rloracle {
namespace {

/// Where an action may lead: ahead, or on slippery ground also to either side, all equally likely.
std::vector<GridCell> possible_steps(const std::array<GridCell, 4>& moves, std::size_t action,
                                     bool slippery) {
  if (!slippery) return {moves[action]};
  return {moves[(action + 3) % 4], moves[action], moves[(action + 1) % 4]};
}

void add_cliff_policies(Model& model, bool slippery) {
  constexpr std::string_view edge =
      "222222222222"
      "222222222222"
      "111111111112"
      "000000000001";
  constexpr std::string_view safe =
      "111111111112"
      "000000000002"
      "000000000002"
      "000000000001";
  constexpr std::string_view best =
      "111111111112"
      "111111111112"
      "000000000012"
      "000000000011";
  const Mdp& mdp = model.mdp;
  model.policies.emplace("edge", favouring(mdp, actions_by_digit(mdp, edge)));
  model.policies.emplace("safe", favouring(mdp, actions_by_digit(mdp, safe)));
  if (slippery) return;
  model.policies.emplace("epsilon-greedy", favouring(mdp, cheapest_paths(mdp), book_epsilon()));
  model.policies.emplace("best-epsilon-greedy",
                         favouring(mdp, actions_by_digit(mdp, best), book_epsilon()));
}

Model cliff_walking(const CaseSettings& settings) {
  const bool slippery = settings.at("slippery") == 1;
  GridBuilder grid(4, 12, GridBuilder::numbered);
  constexpr std::array moves = {compass::up, compass::right, compass::down, compass::left};
  constexpr GridCell start{3, 0}, goal{3, 11};
  for (const GridCell cell : grid.cells()) {
    for (std::size_t action = 0; action < moves.size(); ++action) {
      const std::vector<GridCell> steps = possible_steps(moves, action, slippery);
      for (const GridCell step : steps) {
        const GridCell to = grid.moved(cell, step);
        const bool falls = to.row == 3 && to != start && to != goal;
        grid.add(cell, std::to_string(action), falls ? start : to, fraction(1, steps.size()),
                 falls ? -100 : -1, to == goal);
      }
    }
  }
  Model model = std::move(grid).build();
  model.discount = 1;
  model.start = start_in(model.mdp, "36");
  add_cliff_policies(model, slippery);
  return model;
}

Model frozen_lake(const std::vector<std::string_view>& lake, const CaseSettings& settings) {
  constexpr std::array moves = {compass::left, compass::down, compass::right, compass::up};
  const auto ends = [&](GridCell cell) {
    return lake[cell.row][cell.column] == 'H' || lake[cell.row][cell.column] == 'G';
  };
  const int side = static_cast<int>(lake.size());
  GridBuilder grid(side, side, GridBuilder::numbered);
  for (const GridCell cell : grid.cells()) {
    for (std::size_t action = 0; action < moves.size(); ++action) {
      const auto steps = possible_steps(moves, action, settings.at("slippery") == 1);
      for (const GridCell step : steps) {
        // An end cell leads to itself.
        const GridCell to = ends(cell) ? cell : grid.moved(cell, step);
        const bool wins = !ends(cell) && lake[to.row][to.column] == 'G';
        grid.add(cell, std::to_string(action), to, fraction(1, steps.size()), wins ? 1 : 0,
                 ends(to));
      }
    }
  }
  Model model = std::move(grid).build();
  model.discount = 1;
  model.start = start_in(model.mdp, "0");
  return model;
}

Model frozenlake_4x4(const CaseSettings& settings) {
  return frozen_lake({"SFFF", "FHFH", "FFFH", "HFFG"}, settings);
}

Model frozenlake_8x8(const CaseSettings& settings) {
  return frozen_lake({"SFFFFFFF", "FFFFFFFF", "FFFHFFFF", "FFFFFHFF", "FFFHFFFF", "FHHFFFHF",
                      "FHFFHFHF", "FFFHFFFG"},
                     settings);
}

}  // namespace

std::vector<CaseGenerator> gymnasium_grids() {
  const CaseParameter ice{"slippery", 1, 0, 1};
  return {
      {{"cliff-walking",
        "A fall costs 100 and returns to the start; actions 0-3: up, right, down, left",
        "Sutton and Barto, 2nd ed., Example 6.6, as Gymnasium 1.2.3's CliffWalking-v1",
        48,
        4,
        {{"slippery", 0, 0, 1}},
        {"slippery=1"}},
       cliff_walking,
       {{"CliffWalking-v0"}, {"CliffWalking-v1"}, {"CliffWalkingSlippery-v1", {{"slippery", 1}}}}},
      {{"frozenlake-4x4",
        "A frozen lake whose far corner pays 1; actions 0-3: left, down, right, up",
        "Gymnasium 1.2.3, FrozenLake-v1, without its time limit",
        16,
        4,
        {ice},
        {"slippery=0"}},
       frozenlake_4x4,
       {{"FrozenLake-v1"}, {"FrozenLake"}}},
      {{"frozenlake-8x8",
        "The larger frozen lake; actions 0-3: left, down, right, up",
        "Gymnasium 1.2.3, FrozenLake8x8-v1, without its time limit",
        64,
        4,
        {ice},
        {"slippery=0"}},
       frozenlake_8x8,
       {{"FrozenLake8x8-v1"}}}};
}

}  // namespace rloracle
