#pragma once

#include "rloracle/vectors/comparison.hpp"

// How a function shows what it computes in, where that is not stated.

namespace rloracle::vectors {

/// float32 if every result for float64 arguments is a float32 number.
[[nodiscard]] Precision recognised_precision(const VectorSet& set,
                                             const std::vector<Answer>& answers);

/// Whether the function reads some argument in float32, though it returns float64: rounding that
/// argument beforehand changes the true results, and none of the function's.
[[nodiscard]] bool rounds_an_argument(const VectorSet& set, const TestVector& vector,
                                      const Answer& answer, const Asking& ask);

/// Whether the function rounds a parameter, as `gamma * float32_mask` does: a nudge that float32
/// cannot see moves the true results past their bounds, and none of the function's.
[[nodiscard]] bool rounds_a_parameter(const VectorSet& set, const TestVector& vector,
                                      const Answer& answer, Comparison compare, const Asking& ask);

/// Code that is partly float32 misses float64's bounds, but not where float32 is exact.
[[nodiscard]] bool may_be_mixed_precision(const VectorSet& set,
                                          const std::vector<std::size_t>& failing);

}  // namespace rloracle::vectors
