#include "rloracle/board/tic_tac_toe.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

namespace rloracle::games {
namespace {

constexpr std::size_t board_count = 19'683;  // 3^9
constexpr Index unreached = -1;
constexpr std::string_view marks = ".ox";

/// The board as a number in base 3, so that numbers are in the order of labels.
std::size_t board_number(std::string_view label) {
  std::size_t number = 0;
  for (const char mark : label) number = 3 * number + (mark == '.' ? 0 : mark == 'o' ? 1 : 2);
  return number;
}

bool has_three_in_a_row(std::string_view label) {
  constexpr std::array<std::array<int, 3>, 8> lines = {
      {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}}};
  return std::ranges::any_of(lines, [&](const std::array<int, 3>& line) {
    const char first = label[line[0]];
    return first != '.' && first == label[line[1]] && first == label[line[2]];
  });
}

class Boards {
 public:
  std::vector<Position> all;
  std::vector<Index> by_number = std::vector<Index>(board_count, unreached);

  Boards() {
    std::vector<std::size_t> level = {0};
    for (Index made = 0; made <= cell_count; ++made) {
      level = add_level(level, made % 2 == 0 ? Side::x : Side::o);
    }
    for (Position& position : std::views::reverse(all)) {
      if (!position.finished()) position.minimax = -1;
      for (Move& move : position.moves) {
        move.next = by_number[move.next];
        position.minimax = std::max(position.minimax, -all[move.next].minimax);
      }
    }
  }

 private:
  /// Returns the boards that follow. Until all are known, a move leads to a board's number.
  std::vector<std::size_t> add_level(const std::vector<std::size_t>& level, Side mover) {
    std::vector<bool> follows(board_count);
    for (const std::size_t number : level) {
      by_number[number] = static_cast<Index>(all.size());
      Position& position = all.emplace_back(Position{.mover = mover});
      for (std::size_t unit = board_count / 3; unit > 0; unit /= 3) {
        position.label += marks[number / unit % 3];
      }
      if (has_three_in_a_row(position.label)) {
        position.minimax = -1;
        continue;
      }
      position.moves.reserve(std::ranges::count(position.label, '.'));
      for (Index cell = 0, unit = board_count / 3; cell < cell_count; ++cell, unit /= 3) {
        if (position.label[cell] != '.') continue;
        const Index next = static_cast<Index>(number) + (mover == Side::x ? 2 : 1) * unit;
        position.moves.push_back({cell, next});
        follows[next] = true;
      }
    }
    std::vector<std::size_t> next_level;
    for (std::size_t number = 0; number < board_count; ++number) {
      if (follows[number]) next_level.push_back(number);
    }
    return next_level;
  }
};

const Boards& boards() {
  static const Boards once;
  return once;
}

}  // namespace

const std::vector<Position>& positions() { return boards().all; }

Index position_named(std::string_view label) {
  std::string plain;
  for (const char mark : label) {
    if (mark == '/' || mark == '|') continue;
    plain += mark == 'X' ? 'x' : mark == 'O' ? 'o' : mark == '-' || mark == '_' ? '.' : mark;
  }
  if (plain.size() != cell_count || plain.find_first_not_of(marks) != plain.npos) {
    throw InputError(
        fmt::format("{} is no position; write nine of x, o and . row by row, as in x...o....",
                    quoted_text(label)));
  }
  const Index index = boards().by_number[board_number(plain)];
  if (index == unreached) {
    throw InputError(fmt::format(
        "no game reaches {}; x moves first, the sides take turns, and three in a row ends play",
        quoted_text(label)));
  }
  return index;
}

int payoff_at(const Position& finished, Side side, Payoff payoff) {
  const int outcome = finished.mover == side ? finished.minimax : -finished.minimax;
  if (payoff == Payoff::outcome) return outcome;
  return outcome == (payoff == Payoff::win ? 1 : 0) ? 1 : 0;
}

}  // namespace rloracle::games
