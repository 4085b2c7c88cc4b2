#include <fmt/format.h>

#include "rloracle/cases/generators.hpp"
#include "rloracle/cases/grid_builder.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

Model gridworld_5x5(const CaseSettings& /*settings*/) {
  GridBuilder grid(5, 5, GridBuilder::by_place);
  for (const GridCell cell : grid.cells()) {
    for (const auto& [action, step] : compass::moves) {
      const GridCell to = grid.moved(cell, step);
      if (cell == GridCell{0, 1}) {
        grid.add(cell, action, {4, 1}, 1, 10);
      } else if (cell == GridCell{0, 3}) {
        grid.add(cell, action, {2, 3}, 1, 5);
      } else {
        grid.add(cell, action, to, 1, to == cell ? -1 : 0);
      }
    }
  }
  Model model = std::move(grid).build();
  model.discount = fraction(9, 10);
  model.start = StateDistribution(25, fraction(1, 25));
  return model;
}

/// Exercise 4.2 hangs a state below 13. The book calls it 15, which here is a corner, so it is 16.
/// With extra_state=1 nothing leads to it; with 2, down from 13 does.
Model gridworld_4x4(const CaseSettings& settings) {
  const int extra = settings.whole("extra_state");
  GridBuilder grid(4, 4, GridBuilder::numbered);
  for (const GridCell cell : grid.cells()) {
    if (cell == GridCell{0, 0} || cell == GridCell{3, 3}) continue;
    for (const auto& [action, step] : compass::moves) {
      const bool leaves = extra == 2 && cell == GridCell{3, 1} && step == compass::down;
      grid.table().add(grid.name(cell), action, leaves ? "16" : grid.name(grid.moved(cell, step)),
                       1, -1);
    }
  }
  if (extra != 0) {
    grid.table().add("16", "up", "13", 1, -1).add("16", "down", "16", 1, -1);
    grid.table().add("16", "left", "12", 1, -1).add("16", "right", "14", 1, -1);
  }
  Model model = std::move(grid).build();
  if (extra != 0) model.grid.push_back({std::nullopt, 16, std::nullopt, std::nullopt});
  model.discount = 1;
  model.start = StateDistribution(model.mdp.state_count());
  std::fill_n(model.start->begin() + 1, 14, fraction(1, 14));
  return model;
}

Model windy_gridworld(const CaseSettings& settings) {
  constexpr std::array wind = {0, 0, 0, 1, 1, 1, 2, 2, 1, 0};
  const int count = settings.whole("moves");
  if (count != 4 && count < 8)
    throw InputError(fmt::format("moves takes 4, 8 or 9, not {}", count));
  std::vector<GridMove> moves(compass::moves.begin(), compass::moves.end());
  moves.insert(moves.end(), {{"up-left", {-1, -1}},
                             {"up-right", {-1, 1}},
                             {"down-left", {1, -1}},
                             {"down-right", {1, 1}},
                             {"stay", {0, 0}}});
  moves.resize(count);
  GridBuilder grid(7, 10, GridBuilder::by_place);
  for (const GridCell cell : grid.cells()) {
    if (cell == GridCell{3, 7}) continue;
    for (const auto& [action, step] : moves) {
      grid.add(cell, action, grid.moved(cell, {step.row - wind[cell.column], step.column}), 1, -1);
    }
  }
  Model model = std::move(grid).build();
  const Mdp& mdp = model.mdp;
  model.discount = 1;
  model.start = start_in(mdp, "r3c0");
  model.policies.emplace("epsilon-greedy", favouring(mdp, cheapest_paths(mdp), book_epsilon()));
  if (count != 4) return model;
  constexpr std::string_view best =
      "3333333331"
      "3333333331"
      "3333333331"
      "3333333331"
      "3333333122"
      "3333333120"
      "3333333002";
  model.policies.emplace("best-epsilon-greedy",
                         favouring(mdp, actions_by_digit(mdp, best), book_epsilon()));
  return model;
}

/// In the third edition an exit pays when it is left; in the fourth, when it is entered, and then
/// in place of the step's reward.
template <int edition>
Model world_4x3(const CaseSettings& settings) {
  const auto prize = [](GridCell cell) {
    return cell == GridCell{0, 3} ? 1 : cell == GridCell{1, 3} ? -1 : 0;
  };
  GridBuilder grid(3, 4, GridBuilder::by_axes,
                   [](GridCell cell) { return cell == GridCell{1, 1}; });
  for (const GridCell cell : grid.cells()) {
    if (prize(cell) != 0) {
      if (edition == 3) grid.table().add(grid.name(cell), "exit", "end", 1, prize(cell));
      continue;
    }
    for (const auto& [action, intended] : compass::moves) {
      for (const auto& [step, chance] : slipping(intended, fraction(1, 5))) {
        const GridCell to = grid.moved(cell, step);
        const bool pays_prize = edition == 4 && prize(to) != 0;
        grid.add(cell, action, to, chance, pays_prize ? prize(to) : settings.at("reward"));
      }
    }
  }
  Model model = std::move(grid).build();
  model.discount = 1;
  model.start = start_in(model.mdp, "x1y1");
  return model;
}

}  // namespace

std::vector<CaseGenerator> gridworlds() {
  const CaseParameter reward = reward_parameter("reward", fraction(-1, 25));
  return {{{"gridworld-5x5", "A continuing grid with two jumps that pay 10 and 5; starts anywhere",
            "Sutton and Barto, 2nd ed., Example 3.5; the uniform start is ours", 25, 4},
           gridworld_5x5},
          {{"gridworld-4x4",
            "Every move costs 1, until one of two opposite corners is reached",
            "Sutton and Barto, 2nd ed., Example 4.1 and Exercise 4.2; the uniform start is ours",
            16,
            4,
            {{"extra_state", 0, 0, 2}}},
           gridworld_4x4},
          {{"windy-gridworld",
            "Every move costs 1, and a wind blows upward in the middle columns",
            "Sutton and Barto, 2nd ed., Example 6.5 and Exercise 6.9",
            70,
            4,
            {{"moves", 4, 4, 9}}},
           windy_gridworld},
          {{"world-4x3-3e",
            "Noisy moves towards exits worth 1 and -1; rewards belong to states",
            "Russell and Norvig, Artificial Intelligence, 3rd ed., Figure 17.3",
            12,
            5,
            {reward}},
           world_4x3<3>},
          {{"world-4x3-4e",
            "Noisy moves towards exits worth 1 and -1; rewards belong to moves",
            "Russell and Norvig, Artificial Intelligence, 4th ed., Figure 17.3",
            11,
            4,
            {reward}},
           world_4x3<4>}};
}

}  // namespace rloracle
