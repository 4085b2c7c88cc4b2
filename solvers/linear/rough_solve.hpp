#pragma once

#include <vector>

#include "rloracle/linear/graph.hpp"

namespace rloracle {

/// The engine's floating point half by itself, for proposals: replaces c by about the solution of
/// x = c + P x, to a relative residual near 2^-bits. False if doubles cannot tell P from a matrix
/// whose series diverges.
[[nodiscard]] bool solve_roughly(const Graph& pattern, const std::vector<double>& entries,
                                 std::vector<double>& c, double bits);

}  // namespace rloracle
