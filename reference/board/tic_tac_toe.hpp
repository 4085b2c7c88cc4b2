#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rloracle/core/model.hpp"

// Tic-tac-toe. X moves first; a move is the number of a cell, 0 to 8, row by row.

namespace rloracle::games {

inline constexpr Index cell_count = 9;

enum class Side : std::uint8_t { x, o };
inline constexpr std::array<std::string_view, 2> side_names = {"x", "o"};

/// What the end of a game pays a side: 1, 0 or -1; or 1 for a win alone, or for a draw alone.
enum class Payoff : std::uint8_t { outcome, win, draw };
inline constexpr std::array<std::string_view, 3> payoff_names = {"outcome", "win", "draw"};

struct Move {
  Index cell;
  Index next;
};

struct Position {
  /// Nine of 'x', 'o' and '.'.
  std::string label;
  Side mover;
  /// By cell; none once the game is over.
  std::vector<Move> moves;
  /// For the mover: 1, 0 or -1. Once the game is over, its result.
  int minimax = 0;

  [[nodiscard]] bool finished() const { return moves.empty(); }
};

/// The 5,478 positions that play can reach, by number of marks and then by label. The first is the
/// empty board, and every move leads to a later one.
[[nodiscard]] const std::vector<Position>& positions();

/// Also takes capitals, '-' or '_' for an empty cell, and '/' or '|' between the rows. Throws
/// InputError unless play can reach it.
[[nodiscard]] Index position_named(std::string_view label);

[[nodiscard]] inline bool is_optimal(const Position& position, const Move& move) {
  return -positions()[move.next].minimax == position.minimax;
}

/// What a finished position pays.
[[nodiscard]] int payoff_at(const Position& finished, Side side, Payoff payoff);

/// The game with one chooser for both sides, and the outcome for X as its reward. Its states are
/// the positions and its pairs their moves, in order. A policy of the game is a Policy of this.
[[nodiscard]] const Mdp& game_tree();

/// Shares equally among the optimal moves.
[[nodiscard]] Policy minimax_policy();

/// The game as `side` sees it. Whatever the opponent, the states are the unfinished positions with
/// that side to move, in order, and then "end".
[[nodiscard]] Model game_against(const Policy& opponent, Side side,
                                 Payoff payoff = Payoff::outcome);

}  // namespace rloracle::games
