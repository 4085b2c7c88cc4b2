#pragma once

#include <array>
#include <functional>

#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/core/model.hpp"

namespace rloracle {

/// A place on a grid, or a move. Rows count downwards.
struct GridCell {
  int row;
  int column;

  friend bool operator==(GridCell, GridCell) = default;
};

struct GridMove {
  std::string_view name;
  GridCell step;
};

namespace compass {
inline constexpr GridCell up{-1, 0}, down{1, 0}, left{0, -1}, right{0, 1};
inline constexpr std::array<GridMove, 4> moves = {
    {{"up", up}, {"down", down}, {"left", left}, {"right", right}}};
}  // namespace compass

/// The move as intended, and at either right angle with half of `slip` each.
[[nodiscard]] std::array<std::pair<GridCell, Rational>, 3> slipping(GridCell step,
                                                                    const Rational& slip);

/// A rectangle whose cells, but for the walls, are the states, row by row.
class GridBuilder {
 public:
  /// As in "13", "r0c1", and "x1y1" for the bottom left.
  enum Naming : std::uint8_t { numbered, by_place, by_axes };

  GridBuilder(int rows, int columns, Naming naming,
              const std::function<bool(GridCell)>& is_wall = {});

  [[nodiscard]] const std::vector<GridCell>& cells() const { return cells_; }
  [[nodiscard]] std::string name(GridCell cell) const;
  /// A move is cut short at the edge, and a move into a wall stays put.
  [[nodiscard]] GridCell moved(GridCell cell, GridCell step) const;

  void add(GridCell from, std::string_view action, GridCell to, const Rational& probability,
           const Rational& reward, bool terminated = false);
  /// For states that are not cells.
  [[nodiscard]] MdpBuilder& table() { return builder_; }

  [[nodiscard]] Model build() &&;

 private:
  Naming naming_;
  std::vector<GridCell> cells_;
  GridLayout layout_;
  MdpBuilder builder_;
};

}  // namespace rloracle
