#pragma once

#include "rloracle/linear/sparse_matrix.hpp"

namespace rloracle::linear {

/// solve_linear's other half: a few steps of lifting on the whole system, and then the bound
/// |error| <= ‖(I - P)⁻¹‖ ‖residual‖, both factors proven in integers.
[[nodiscard]] EnclosureVector enclose_solution(const SparseMatrix& p, const EnclosureVector& b,
                                               long bits);

}  // namespace rloracle::linear
