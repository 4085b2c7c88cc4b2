#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {
namespace {

struct Cell {
  int row;
  int column;

  friend bool operator==(Cell, Cell) = default;
};

constexpr Cell up{-1, 0}, down{1, 0}, left{0, -1}, right{0, 1};

/// A rectangle whose cells are the states, row by row.
class GridBuilder {
 public:
  /// Gymnasium numbers the cells; the others are named as in "r0c1".
  enum Naming { numbered, by_place };

  GridBuilder(int rows, int columns, Naming naming)
      : rows_(rows), columns_(columns), naming_(naming) {
    for (const Cell cell : cells()) builder_.states.intern(name(cell));
  }

  [[nodiscard]] std::vector<Cell> cells() const {
    std::vector<Cell> all;
    for (int row = 0; row < rows_; ++row) {
      for (int column = 0; column < columns_; ++column) all.push_back({row, column});
    }
    return all;
  }
  [[nodiscard]] std::string name(Cell cell) const {
    return naming_ == numbered ? std::to_string(cell.row * columns_ + cell.column)
                               : fmt::format("r{}c{}", cell.row, cell.column);
  }
  /// A move off the grid stays put.
  [[nodiscard]] Cell moved(Cell cell, Cell move) const {
    return {std::clamp(cell.row + move.row, 0, rows_ - 1),
            std::clamp(cell.column + move.column, 0, columns_ - 1)};
  }
  void add(Cell from, std::string_view action, Cell to, const Rational& probability, int reward,
           bool terminated) {
    builder_.add(name(from), action, name(to), probability, reward, terminated);
  }

  [[nodiscard]] Model build() && {
    Model model{std::move(builder_).build()};
    model.grid.resize(rows_);
    for (const Cell cell : cells())
      model.grid[cell.row].push_back(model.mdp.states().find(name(cell)));
    return model;
  }

 private:
  int rows_;
  int columns_;
  Naming naming_;
  MdpBuilder builder_;
};

/// From one digit for each state: the number of its action.
Policy policy_of_digits(const Mdp& mdp, std::string_view digits) {
  std::vector<Index> chosen(mdp.state_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    chosen[state] = mdp.find_pair(state, digits[state] - '0').value();
  }
  return Policy::deterministic(mdp, chosen);
}

Model gridworld_5x5(const CaseSettings& /*settings*/) {
  GridBuilder grid(5, 5, GridBuilder::by_place);
  constexpr std::array<std::pair<const char*, Cell>, 4> moves = {
      {{"up", up}, {"down", down}, {"left", left}, {"right", right}}};
  for (const Cell cell : grid.cells()) {
    for (const auto& [action, move] : moves) {
      const Cell to = grid.moved(cell, move);
      if (cell == Cell{0, 1}) {
        grid.add(cell, action, {4, 1}, 1, 10, false);
      } else if (cell == Cell{0, 3}) {
        grid.add(cell, action, {2, 3}, 1, 5, false);
      } else {
        grid.add(cell, action, to, 1, to == cell ? -1 : 0, false);
      }
    }
  }
  Model model = std::move(grid).build();
  model.description = "A continuing grid with two jumps that pay 10 and 5; starts anywhere";
  model.source = "Sutton and Barto, 2nd ed., Example 3.5; the uniform start is ours";
  model.discount = fraction(9, 10);
  model.start = StateDistribution(25, fraction(1, 25));
  return model;
}

Model cliff_walking(const CaseSettings& /*settings*/) {
  GridBuilder grid(4, 12, GridBuilder::numbered);
  constexpr std::array moves = {up, right, down, left};
  constexpr Cell start{3, 0}, goal{3, 11};
  for (const Cell cell : grid.cells()) {
    for (std::size_t action = 0; action < moves.size(); ++action) {
      const Cell to = grid.moved(cell, moves[action]);
      const bool falls = to.row == 3 && to != start && to != goal;
      grid.add(cell, std::to_string(action), falls ? start : to, 1, falls ? -100 : -1, to == goal);
    }
  }
  Model model = std::move(grid).build();
  model.description =
      "A fall costs 100 and returns to the start; actions 0-3: up, right, down, left";
  model.source = "Sutton and Barto, 2nd ed., Example 6.6, as the table of Gymnasium's CliffWalking";
  model.discount = 1;
  model.start = start_in(model.mdp, "36");
  model.policies.emplace("edge", policy_of_digits(model.mdp,
                                                  "222222222222"
                                                  "222222222222"
                                                  "111111111112"
                                                  "000000000001"));
  model.policies.emplace("safe", policy_of_digits(model.mdp,
                                                  "111111111112"
                                                  "000000000002"
                                                  "000000000002"
                                                  "000000000001"));
  return model;
}

Model frozenlake_4x4(const CaseSettings& /*settings*/) {
  constexpr std::array<std::string_view, 4> lake = {"SFFF", "FHFH", "FFFH", "HFFG"};
  constexpr std::array moves = {left, down, right, up};
  const auto ends = [&](Cell cell) {
    return lake[cell.row][cell.column] == 'H' || lake[cell.row][cell.column] == 'G';
  };
  GridBuilder grid(4, 4, GridBuilder::numbered);
  for (const Cell cell : grid.cells()) {
    for (std::size_t action = 0; action < moves.size(); ++action) {
      // The ice sends the agent ahead or to either side. An end cell leads to itself.
      for (const std::size_t turn : {3, 0, 1}) {
        const Cell to = ends(cell) ? cell : grid.moved(cell, moves[(action + turn) % 4]);
        const bool wins = !ends(cell) && lake[to.row][to.column] == 'G';
        grid.add(cell, std::to_string(action), to, fraction(1, 3), wins ? 1 : 0, ends(to));
      }
    }
  }
  Model model = std::move(grid).build();
  model.description = "A slippery lake whose far corner pays 1; actions 0-3: left, down, right, up";
  model.source = "Gymnasium 1.2.3, FrozenLake-v1, without its time limit";
  model.discount = 1;
  model.start = start_in(model.mdp, "0");
  return model;
}

}  // namespace

std::vector<CaseGenerator> gridworlds() {
  return {{"gridworld-5x5", {}, gridworld_5x5},
          {"cliff-walking", {}, cliff_walking},
          {"frozenlake-4x4", {}, frozenlake_4x4}};
}

}  // namespace rloracle
