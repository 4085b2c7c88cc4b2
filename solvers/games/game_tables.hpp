#pragma once

#include "rloracle/games/puct_search.hpp"

// Users' tables about positions. The readers throw InputError with the file, line, cause and
// remedy. Rows of finished positions are passed over, since an array has one for every position.

namespace rloracle::games {

/// From `position,move,probability`, for every unfinished position; without `probability` it is
/// deterministic. Probabilities that came from floats are recovered as in any policy.
[[nodiscard]] Policy read_game_policy(const std::string& path, Notices& notices);

struct WrittenValues {
  std::vector<double> by_position;
  /// How far writing may have moved one: half a unit in the last of the most significant digits
  /// that any has. Where none has two, they are taken to be exact.
  double rounding;
};
/// From `position,value`, for every unfinished position.
[[nodiscard]] WrittenValues read_position_values(const std::string& path, Notices& notices);

/// By position, from `position,move,visits`; 0 where there is no row.
[[nodiscard]] std::vector<VisitCounts> read_visits(const std::string& path, Notices& notices);
/// The same from nine numbers for every position.
[[nodiscard]] std::vector<VisitCounts> visits_from_array(std::span<const double> counts);

}  // namespace rloracle::games
