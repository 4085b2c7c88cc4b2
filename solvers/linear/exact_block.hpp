#pragma once

#include "rloracle/linear/numerators.hpp"

namespace rloracle::linear {

/// The exact solution of one strongly connected block, for the numerators of `b`. Throws TooLarge
/// if the denominator may need more than `most_bits`, and is not found to be short.
template <class Number>
[[nodiscard]] Fractions solve_block_exactly(const IntegerSystem<Number>& system,
                                            const EnclosureVector& b, double most_bits);

}  // namespace rloracle::linear
