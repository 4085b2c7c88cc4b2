#pragma once

#include <optional>

#include "rloracle/core/solution.hpp"
#include "rloracle/io/json_writer.hpp"

namespace rloracle {

/// Adds to an open object: `states`, `actions`, `digits` for enclosures, each quantity, and for
/// control `optimal_actions`, `policy` and `loss_bound`.
void write_solution(JsonWriter& json, const Mdp& mdp, const Solution& solution);

/// One object, with `float` and either `exact` or, given digits, `lower` and `upper`. Those are
/// rounded outward to digits + 1 places, and `float` is nearest to their midpoint.
void write_values(JsonWriter& json, const Mdp& mdp, Shape shape, const EnclosureVector& values,
                  std::optional<long> digits);

}  // namespace rloracle
