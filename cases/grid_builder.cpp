#include "rloracle/cases/grid_builder.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rloracle {

std::array<std::pair<GridCell, Rational>, 3> slipping(GridCell step, const Rational& slip) {
  return {{{{-step.column, step.row}, slip / 2},
           {step, 1 - slip},
           {{step.column, -step.row}, slip / 2}}};
}

GridBuilder::GridBuilder(int rows, int columns, Naming naming,
                         const std::function<bool(GridCell)>& is_wall)
    : naming_(naming), layout_(rows, GridLayout::value_type(columns)) {
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      if (is_wall && is_wall({row, column})) continue;
      cells_.push_back({row, column});
      layout_[row][column] = builder_.states.intern(name({row, column}));
    }
  }
}

std::string GridBuilder::name(GridCell cell) const {
  if (naming_ == numbered) return std::to_string(cell.row * layout_[0].size() + cell.column);
  if (naming_ == by_place) return fmt::format("r{}c{}", cell.row, cell.column);
  return fmt::format("x{}y{}", cell.column + 1, layout_.size() - cell.row);
}

GridCell GridBuilder::moved(GridCell cell, GridCell step) const {
  const GridCell to{
      std::clamp(cell.row + step.row, 0, static_cast<int>(layout_.size()) - 1),
      std::clamp(cell.column + step.column, 0, static_cast<int>(layout_[0].size()) - 1)};
  return layout_[to.row][to.column] ? to : cell;
}

void GridBuilder::add(GridCell from, std::string_view action, GridCell to,
                      const Rational& probability, const Rational& reward, bool terminated) {
  if (probability == 0) return;
  builder_.rows.push_back(
      {layout_[from.row][from.column].value(),
       builder_.actions.intern(action),
       {layout_[to.row][to.column].value(), builder_.probabilities.intern(probability),
        builder_.rewards.intern(reward), terminated}});
}

Model GridBuilder::build() && {
  // Numbered cells were added in order, so building does not renumber them.
  Model model{std::move(builder_).build()};
  model.grid = std::move(layout_);
  return model;
}

}  // namespace rloracle
