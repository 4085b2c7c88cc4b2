#pragma once

#include "rloracle/linear/sparse_matrix.hpp"

namespace rloracle::linear {

/// solve_linear's exact half. Each component gets a denominator of its own, since the one that
/// all share can be far longer than any answer needs.
[[nodiscard]] EnclosureVector solve_exactly(const SparseMatrix& p, const EnclosureVector& b,
                                            double size_limit);

}  // namespace rloracle::linear
