#pragma once

#include "rloracle/vectors/comparison.hpp"

namespace rloracle::vectors {

/// Drops rows and steps for as long as the same problem remains.
[[nodiscard]] Miss shrunk(const VectorSet& set, Miss miss, Comparison compare, const Asking& ask);

}  // namespace rloracle::vectors
