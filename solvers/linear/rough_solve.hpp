#pragma once

#include <vector>

#include "rloracle/linear/graph.hpp"

namespace rloracle {

enum class RoughSolve { failed, by_iteration, by_factors };

/// The engine's floating point half by itself, for proposals: replaces c by about the solution of
/// x = c + P x, to a relative residual near 2^-bits. It fails if doubles cannot tell P from a
/// matrix whose series diverges.
[[nodiscard]] RoughSolve solve_roughly(const Graph& pattern, const std::vector<double>& entries,
                                       std::vector<double>& c, double bits);

}  // namespace rloracle
