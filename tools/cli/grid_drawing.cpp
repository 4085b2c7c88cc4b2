#include "rloracle/cli/grid_drawing.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "rloracle/cases/grid_arrows.hpp"
#include "rloracle/cli/text_table.hpp"
#include "rloracle/core/number_text.hpp"

namespace rloracle::cli {
namespace {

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
  constexpr std::array symbols = {"→", "↗", "↑", "↖", "←", "↙", "↓", "↘"};
  const std::vector<std::vector<Heading>> arrows = grid_arrows(model, question, solution);
  std::vector<std::string> moves(mdp.state_count());
  std::size_t width = 0;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    for (const Heading heading : arrows[state]) moves[state] += heading ? symbols[*heading] : "·";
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
