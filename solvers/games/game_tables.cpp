#include "rloracle/games/game_tables.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/io/drafts.hpp"
#include "rloracle/io/table_reader.hpp"

namespace rloracle::games {
namespace {

Index position_in(const TableReader& table, std::size_t column) {
  const std::string label = cell_label(table.text(column));
  try {
    return position_named(label);
  } catch (const InputError& error) {
    table.fail(column, error.what());
  }
}

Index cell_in(const TableReader& table, std::size_t column) {
  if (const auto cell = find_label(game_tree().actions(), table.text(column))) return *cell;
  table.fail(column, fmt::format("{} is no move; number the cells from 0 to 8, row by row",
                                 quoted_text(table.text(column))));
}

double written_rounding(std::span<const double> numbers) {
  constexpr double finest = 1e9;
  double scale = 1;
  double largest_magnitude = 0;
  for (const double number : numbers) {
    if (number == 0) continue;
    const double magnitude = std::pow(10, std::ceil(std::log10(std::abs(number))));
    const double digits = number / magnitude;
    while (scale < finest && std::abs(digits * scale - std::round(digits * scale)) > 1e-6)
      scale *= 10;
    largest_magnitude = std::max(largest_magnitude, magnitude);
  }
  return scale < 100 ? 0 : largest_magnitude / scale / 2;
}

/// Empty if a search can give the cell this count.
std::string visits_problem(const Position& position, Index cell, double count) {
  if (count != std::floor(count) || count < 0 || count > most_simulations) {  // true of NaN
    return fmt::format("move {} at {} has {} visits; give a count, from 0 to {}", cell,
                       position.label, count, most_simulations);
  }
  if (count == 0 || !position.finished()) return "";
  return fmt::format("the game is over at {}; give it no visits", position.label);
}

void note_line(std::size_t& first, const TableReader& table, std::string_view what) {
  if (first != 0)
    table.fail(fmt::format("this {} was already given on line {}; keep one", what, first));
  first = table.line();
}

}  // namespace

Policy read_game_policy(const std::string& path, Notices& notices) {
  const NumberAllowance allowance;
  enum : std::size_t { position, move, probability };
  TableReader table(InputFile(path), {{"position"}, {"move"}, {"probability", Column::optional}},
                    notices);
  ShareDraft draft(table.file().name(), game_tree(), &notices);
  const auto no_formula = [] { return std::optional<Real>(); };
  const auto read_share = [&](std::string& plain) { return table.number(probability, &plain); };
  while (table.next()) {
    const Index index = position_in(table, position);
    if (positions()[index].finished()) continue;
    draft.add_choice(index, cell_in(table, move),
                     table.has(probability) ? draft.probabilities.entry(table.cell(probability),
                                                                        no_formula, read_share)
                                            : draft.probabilities.certain(),
                     table.line());
  }
  return std::move(draft).policy(table.header().line);
}

WrittenValues read_position_values(const std::string& path, Notices& notices) {
  enum : std::size_t { position, value };
  TableReader table(InputFile(path), {{"position"}, {"value"}}, notices);
  std::vector<double> values(positions().size());
  std::vector<std::size_t> lines(values.size());
  while (table.next()) {
    const Index index = position_in(table, position);
    if (positions()[index].finished()) continue;
    note_line(lines[index], table, "position");
    values[index] = table.real(value);
    if (!std::isfinite(values[index])) table.fail(value, "the value is not finite; give a number");
  }
  std::vector<Index> omitted;
  for (Index index = 0; index < values.size(); ++index) {
    if (lines[index] == 0 && !positions()[index].finished()) omitted.push_back(index);
  }
  if (!omitted.empty()) {
    fail_at(table.file().name(), table.header().line,
            fmt::format("the table omits {}; give a value for every unfinished position",
                        name_some(game_tree().states(), omitted)));
  }
  return {values, written_rounding(values)};
}

std::vector<VisitCounts> read_visits(const std::string& path, Notices& notices) {
  enum : std::size_t { position, move, visits };
  TableReader table(InputFile(path), {{"position"}, {"move"}, {"visits"}}, notices);
  std::vector<VisitCounts> counts(positions().size());
  std::vector<std::array<std::size_t, cell_count>> lines(counts.size());
  while (table.next()) {
    const Index index = position_in(table, position);
    const Index cell = cell_in(table, move);
    note_line(lines[index][cell], table, "move");
    const double count = table.real(visits);
    const std::string problem = visits_problem(positions()[index], cell, count);
    if (!problem.empty()) table.fail(visits, problem);
    counts[index][cell] = static_cast<long>(count);
  }
  return counts;
}

std::vector<VisitCounts> visits_from_array(std::span<const double> counts) {
  std::vector<VisitCounts> visits(positions().size());
  if (counts.size() != visits.size() * cell_count) {
    throw InputError(fmt::format("there are {} counts; give {} for each of the {} positions",
                                 counts.size(), cell_count, visits.size()));
  }
  for (Index place = 0; place < counts.size(); ++place) {
    const std::string problem =
        visits_problem(positions()[place / cell_count], place % cell_count, counts[place]);
    if (!problem.empty()) throw InputError(problem);
    visits[place / cell_count][place % cell_count] = static_cast<long>(counts[place]);
  }
  return visits;
}

}  // namespace rloracle::games
