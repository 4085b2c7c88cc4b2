#pragma once

#include <vector>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// A matrix P of positive entries: each row's columns and values. A column may recur.
using WeightedRows = std::vector<std::vector<std::pair<Index, Rational>>>;

/// Marks the rows in which b + P b + P² b + ... is infinite, for a b that is positive where `pays`,
/// infinite where `diverges` already, and otherwise 0. The decision is exact. Throws LimitError if
/// row sums do not settle it for a cycle through more than 200 rows.
void mark_divergent(const WeightedRows& rows, std::vector<bool> pays, std::vector<bool>& diverges);

}  // namespace rloracle
