#include <algorithm>

#include "rloracle/cases/generators.hpp"
#include "rloracle/cases/grid_builder.hpp"

namespace rloracle {
namespace {

constexpr int taxi_side = 5;
constexpr std::array<GridCell, 4> taxi_stands = {{{0, 0}, {0, 4}, {4, 0}, {4, 3}}};
constexpr int aboard = 4;

struct TaxiState {
  GridCell taxi;
  /// A stand, or `aboard`.
  int passenger;
  int destination;

  static TaxiState numbered(int n) { return {{n / 100, n / 20 % taxi_side}, n / 4 % 5, n % 4}; }
  [[nodiscard]] std::string label() const {
    return std::to_string(((taxi.row * taxi_side + taxi.column) * 5 + passenger) * 4 + destination);
  }
};

bool walled_on_left(GridCell cell) {
  constexpr std::array<std::string_view, taxi_side> walls = {"|:|::|", "|:|::|", "|::::|", "||:|:|",
                                                             "||:|:|"};
  return walls[cell.row][cell.column] == '|';
}
bool walled_on_right(GridCell cell) { return walled_on_left({cell.row, cell.column + 1}); }

GridCell within_town(GridCell cell, GridCell step) {
  return {std::clamp(cell.row + step.row, 0, taxi_side - 1),
          std::clamp(cell.column + step.column, 0, taxi_side - 1)};
}

GridCell driven(GridCell cell, GridCell step) {
  const bool blocked = (step == compass::left && walled_on_left(cell)) ||
                       (step == compass::right && walled_on_right(cell));
  return blocked ? cell : within_town(cell, step);
}

/// The two places to which rain may send the taxi.
std::array<GridCell, 2> skids(GridCell cell, GridCell step, int version) {
  const bool vertical = step.column == 0;
  // Version 3 skids at the top and bottom edges too; otherwise a blocked taxi stands still.
  if (driven(cell, step) == cell && (version == 4 || !vertical)) return {cell, cell};
  const GridCell first = vertical ? compass::left : compass::down;
  const GridCell second = vertical ? compass::right : compass::up;
  if (version == 4) return {driven(cell, first), driven(cell, second)};
  // Version 3 looks for a wall on a fixed side of the cell reached, even for a skid up or down.
  const GridCell one = within_town(cell, first);
  const GridCell other = within_town(cell, second);
  return {walled_on_right(one) ? cell : one, walled_on_left(other) ? cell : other};
}

void add_taxi_service(MdpBuilder& builder, const TaxiState& state) {
  const auto stand =
      static_cast<int>(std::ranges::find(taxi_stands, state.taxi) - taxi_stands.begin());
  const bool at_stand = stand < aboard;
  const auto with_passenger = [&](int place) {
    return TaxiState{state.taxi, place, state.destination}.label();
  };
  const bool boards = at_stand && state.passenger == stand;
  builder.add(state.label(), "4", with_passenger(boards ? aboard : state.passenger), 1,
              boards ? -1 : -10);
  const bool alights = at_stand && state.passenger == aboard;
  const bool arrives = alights && stand == state.destination;
  builder.add(state.label(), "5", with_passenger(alights ? stand : state.passenger), 1,
              arrives   ? 20
              : alights ? -1
                        : -10,
              arrives);
}

Model taxi(const CaseSettings& settings) {
  constexpr int count = 500;
  constexpr std::array moves = {compass::down, compass::up, compass::right, compass::left};
  const Rational skid = fraction(settings.whole("rainy"), 10);
  MdpBuilder builder;
  StateDistribution start(count);
  for (int number = 0; number < count; ++number) {
    const TaxiState state = TaxiState::numbered(number);
    for (std::size_t action = 0; action < moves.size(); ++action) {
      const auto drive = [&](GridCell to, const Rational& chance) {
        builder.add(state.label(), std::to_string(action),
                    TaxiState{to, state.passenger, state.destination}.label(), chance, -1);
      };
      drive(driven(state.taxi, moves[action]), 1 - 2 * skid);
      for (const GridCell to : skids(state.taxi, moves[action], settings.whole("version"))) {
        drive(to, skid);
      }
    }
    add_taxi_service(builder, state);
    if (state.passenger != aboard && state.passenger != state.destination) {
      start[number] = fraction(1, 300);
    }
  }
  Model model{std::move(builder).build()};
  if (settings.at("version") == 4)
    model.source = "Gymnasium 1.4.0, Taxi-v4, without its time limit";
  model.discount = 1;
  model.start = std::move(start);
  return model;
}

}  // namespace

std::vector<CaseGenerator> taxi_cases() {
  return {{{"taxi",
            "Carry a passenger; actions 0-5: south, north, east, west, pick up, drop off",
            "Gymnasium 1.2.3, Taxi-v3, without its time limit",
            500,
            6,
            {{"rainy", 0, 0, 1}, {"version", 3, 3, 4}},
            {"rainy=1"}},
           taxi,
           {{"Taxi-v3"}, {"Taxi-v4", {{"version", 4}}}}}};
}

}  // namespace rloracle
