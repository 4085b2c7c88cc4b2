#include <algorithm>
#include <filesystem>

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "rloracle/cases/families/seeded_draws.hpp"
#include "rloracle/cases/generators.hpp"
#include "rloracle/cases/grid_builder.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/input_file.hpp"

namespace rloracle {
namespace {

/// Rows of one length, in the letters of `map_legend`.
using TextGrid = std::vector<std::string>;

constexpr std::string_view map_legend = "S start, G goal, H hole, # wall, and . or F free";
constexpr std::size_t longest_map_side = 1000;

struct MapRules {
  Rational slip;
  /// What a move pays: one of these, by the cell that it reaches.
  Rational step_reward;
  Rational goal_reward = 1;
  Rational hole_reward;
};

/// Blank lines, spaces and capitals do not matter. `place` names a line, given its number.
TextGrid parse_map(std::string_view text, char separator, const std::string& place) {
  std::vector<std::string> lines;
  boost::split(lines, text, [&](char c) { return c == separator; });
  TextGrid map;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const auto refuse = [&](const std::string& reason) {
      throw InputError(fmt::format("{} {}: {}", place, line + 1, reason));
    };
    std::string row;
    for (const unsigned char letter : trimmed(lines[line])) {
      if (std::isspace(letter) == 0) row += static_cast<char>(std::toupper(letter));
    }
    if (row.empty()) continue;
    if (row.find_first_not_of("SGH#.F") != row.npos) {
      refuse(fmt::format("{} is no row of a map, whose letters are {}", quoted_text(lines[line]),
                         map_legend));
    }
    if (!map.empty() && row.size() != map[0].size()) {
      refuse(fmt::format("it has {} cells, and the first row has {}", row.size(), map[0].size()));
    }
    map.push_back(row);
    if (std::max(row.size(), map.size()) > longest_map_side) {
      refuse(fmt::format("a map has at most {} rows and columns", longest_map_side));
    }
  }
  return map;
}

TextGrid read_map(const std::string& text_or_path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(text_or_path, ignored);
  if (!exists(status) || is_directory(status)) {
    return parse_map(text_or_path, '/', "map= names no file; taken as a map, row");
  }
  InputFile file(text_or_path);
  while (file.extend()) {
    if (file.block().size() <= 4 * longest_map_side * longest_map_side) continue;
    throw LimitError(fmt::format("{} is too long for a map", file.name()));
  }
  return parse_map(file.block(), '\n', file.name() + ", line");
}

/// From the top left to the bottom right. One random path is kept clear, so the goal is in reach.
TextGrid random_map(const CaseSettings& settings) {
  constexpr int parts = 1'000'000;
  const Rational blocked = settings.at("walls") + settings.at("holes");
  if (blocked > 1) throw InputError("walls and holes are shares, and may add up to at most 1");
  const auto below_wall = static_cast<int>(round_down(settings.at("walls") * parts));
  const auto below_hole = static_cast<int>(round_down(blocked * parts));
  SeededDraws draws(settings.whole("seed"));
  TextGrid map(settings.whole("rows"), std::string(settings.whole("columns"), '.'));
  for (std::string& row : map) {
    for (char& cell : row) {
      const int drawn = draws.below(parts);
      cell = drawn < below_wall ? '#' : drawn < below_hole ? 'H' : '.';
    }
  }
  GridCell cell{settings.whole("rows") - 1, settings.whole("columns") - 1};
  while (cell != GridCell{0, 0}) {
    map[cell.row][cell.column] = '.';
    --(draws.below(cell.row + cell.column) < cell.row ? cell.row : cell.column);
  }
  map.front().front() = 'S';
  map.back().back() = 'G';
  return map;
}

Model model_of_map(const TextGrid& map, const MapRules& rules) {
  std::size_t starts = 0;
  for (const std::string& row : map) starts += std::ranges::count(row, 'S');
  if (starts == 0) {
    throw InputError(fmt::format("the map has no start; its letters are {}", map_legend));
  }
  const auto letter = [&](GridCell cell) { return map[cell.row][cell.column]; };
  GridBuilder grid(static_cast<int>(map.size()), static_cast<int>(map[0].size()),
                   GridBuilder::by_place, [&](GridCell cell) { return letter(cell) == '#'; });
  StateDistribution start;
  for (const GridCell cell : grid.cells()) {
    start.push_back(fraction(letter(cell) == 'S' ? 1 : 0, starts));
    if (letter(cell) == 'G' || letter(cell) == 'H') continue;
    for (const auto& [action, intended] : compass::moves) {
      for (const auto& [step, chance] : slipping(intended, rules.slip)) {
        const GridCell to = grid.moved(cell, step);
        grid.add(cell, action, to, chance,
                 letter(to) == 'G'   ? rules.goal_reward
                 : letter(to) == 'H' ? rules.hole_reward
                                     : rules.step_reward);
      }
    }
  }
  Model model = std::move(grid).build();
  model.discount = fraction(19, 20);
  model.start = std::move(start);
  return model;
}

/// These shape a random map.
std::vector<CaseParameter> drawing_parameters() {
  return {{"rows", 5, 1, longest_map_side},
          {"columns", 5, 2, longest_map_side},
          chance_parameter("walls", fraction(1, 5)),
          chance_parameter("holes", fraction(1, 10)),
          seed_parameter()};
}

Model gridworld(const CaseSettings& settings) {
  for (const CaseParameter& parameter : drawing_parameters()) {
    if (!settings.map || settings.at(parameter.name) == parameter.usual) continue;
    throw InputError(
        fmt::format("{} is for a random map; give it or map, not both", parameter.name));
  }
  return model_of_map(settings.map ? read_map(*settings.map) : random_map(settings),
                      {settings.at("slip"), settings.at("step_reward"), settings.at("goal_reward"),
                       settings.at("hole_reward")});
}

Model dyna_maze(const CaseSettings& /*settings*/) {
  return model_of_map(
      {".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."}, {});
}

}  // namespace

std::vector<CaseGenerator> map_cases() {
  std::vector<CaseParameter> parameters = drawing_parameters();
  parameters.insert(parameters.end(),
                    {chance_parameter("slip", 0), reward_parameter("step_reward", 0),
                     reward_parameter("goal_reward", 1), reward_parameter("hole_reward", -1)});
  return {{{"gridworld",
            "A maze with goals and holes, from your own text map or from a seed",
            "rloracle",
            21,
            4,
            parameters,
            {},
            true},
           gridworld},
          {{"dyna-maze", "A maze of 6 by 9 cells whose goal pays 1",
            "Sutton and Barto, 2nd ed., Example 8.1", 47, 4},
           dyna_maze}};
}

}  // namespace rloracle
