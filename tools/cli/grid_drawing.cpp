#include "rloracle/cli/grid_drawing.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include <fmt/format.h>

#include "rloracle/cli/text_table.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"

namespace rloracle::cli {
namespace {

using Position = std::complex<double>;  // rightward and upward

/// By action: its mean step to a neighbouring cell, less that of all actions, which is any wind.
std::vector<Position> mean_steps(const Model& model) {
  const Mdp& mdp = model.mdp;
  std::vector<std::optional<Position>> place(mdp.state_count());
  for (std::size_t row = 0; row < model.grid.size(); ++row) {
    for (std::size_t column = 0; column < model.grid[row].size(); ++column) {
      if (const auto state = model.grid[row][column])
        place[*state] = {double(column), -double(row)};
    }
  }
  std::vector<Position> steps(mdp.actions().size());
  Position mean;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const auto& from = place[mdp.state_of(pair)];
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const auto& to = place[outcome.next_state];
      if (!from || !to || std::abs(*to - *from) > 1.5) continue;
      const Position step = to_double(mdp.probability(outcome)) * (*to - *from);
      steps[mdp.action_of(pair)] += step;
      mean += step / double(steps.size());
    }
  }
  for (Position& step : steps) step -= mean;
  return steps;
}

/// By action. Numbered actions, as Gymnasium's are, get the direction in which they move.
std::vector<std::string_view> action_arrows(const Model& model) {
  constexpr std::array arrows = {"→", "↗", "↑", "↖", "←", "↙", "↓", "↘"};
  constexpr std::array names = {"right", "upright",  "up",   "upleft",
                                "left",  "downleft", "down", "downright"};
  const std::vector<Position> steps = mean_steps(model);
  double longest = 0;
  for (const Position& step : steps) longest = std::max(longest, std::abs(step));
  std::vector<std::string_view> result;
  for (Index action = 0; action < steps.size(); ++action) {
    const auto* named = std::ranges::find(names, folded(model.mdp.actions()[action]));
    if (named != names.end()) {
      result.emplace_back(arrows[named - names.begin()]);
    } else if (std::abs(steps[action]) > longest / 3) {
      const long eighths = std::lround(std::arg(steps[action]) * 4 / std::numbers::pi);
      result.emplace_back(arrows[(eighths + 8) % 8]);
    } else {
      result.emplace_back("·");
    }
  }
  return result;
}

std::vector<bool> pairs_to_draw(const Mdp& mdp, const Question& question,
                                const Solution& solution) {
  if (solution.control) return solution.control->optimal;
  const Policy& policy = *question.policy;
  std::vector<bool> likeliest(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    likeliest[pair] = std::ranges::all_of(
        mdp.pairs(mdp.state_of(pair)), [&](Index other) { return policy[other] <= policy[pair]; });
  }
  return likeliest;
}

/// Gymnasium gives holes and goals actions that end where they stand, and pay nothing.
bool is_filler(const Mdp& mdp, Index pair) {
  return std::ranges::all_of(mdp.outcomes(pair), [&](const Outcome& outcome) {
    return outcome.terminated && outcome.next_state == mdp.state_of(pair) &&
           mdp.reward(outcome) == 0;
  });
}

/// About four digits of the largest value, and the same places in every cell.
std::vector<std::string> short_values(const EnclosureVector& v, std::optional<long> digits) {
  const Rational largest = v.magnitude();
  const long places = std::min(largest < 10 ? 3 : (largest < 100 ? 2L : 1L), digits.value_or(3));
  const bool is_plain = largest < 1'000'000 && (digits || largest * 100 > 1);
  std::vector<std::string> texts;
  for (const Rational& x : v.midpoints()) {
    texts.push_back(is_plain ? to_decimal(x, places) : to_significant(x, 3));
  }
  return texts;
}

}  // namespace

void draw_grid(Sink& sink, const Model& model, const Question& question, const Solution& solution) {
  constexpr std::size_t most_columns = 25;
  constexpr std::size_t most_rows = 50;
  const Mdp& mdp = model.mdp;
  if (model.grid.empty() || model.grid.size() > most_rows || model.grid[0].size() > most_columns ||
      !solution.values.contains(Quantity::v)) {
    return;
  }
  const std::vector<std::string> values =
      short_values(solution.values.at(Quantity::v), solution.digits);
  const std::vector<std::string_view> arrows = action_arrows(model);
  const std::vector<bool> drawn = pairs_to_draw(mdp, question, solution);
  std::vector<std::string> moves(mdp.state_count());
  std::size_t width = 0;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    for (const Index pair : mdp.pairs(state)) {
      if (drawn[pair] && !is_filler(mdp, pair)) moves[state] += arrows[mdp.action_of(pair)];
    }
    width = std::max({width, values[state].size(), text_width(moves[state])});
  }

  const auto draw_line = [&](const auto& row, const std::vector<std::string>& texts) {
    for (const std::optional<Index>& cell : row) {
      const std::string text = cell ? texts[*cell] : std::string(width, '#');
      sink.write(fmt::format("| {}{} ", std::string(width - text_width(text), ' '), text));
    }
    sink.write("|\n");
  };
  std::string rule;
  for (std::size_t column = 0; column < model.grid[0].size(); ++column) {
    rule += '+' + std::string(width + 2, '-');
  }
  rule += "+\n";
  sink.write('\n' + rule);
  for (const auto& row : model.grid) {
    draw_line(row, values);
    if (mdp.actions().size() > 1) draw_line(row, moves);
    sink.write(rule);
  }
}

}  // namespace rloracle::cli
