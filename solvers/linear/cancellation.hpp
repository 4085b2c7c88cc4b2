#pragma once

#include "rloracle/linear/integer_system.hpp"

// Lowest terms cost a long multiplication for each entry, unless the block's shape shows where to
// look. Each function returns numbers such that every prime that a nonzero numerator shares with
// the denominator divides one of them, or nothing if it knows of no short ones.
namespace rloracle::linear {

/// In a ring, d x_i = b_i + c x_j passes the power of any other prime unchanged from one
/// denominator to the next, so only the primes of c, d and b's denominator can cancel.
template <class Number>
[[nodiscard]] std::vector<Integer> suspects_of_ring(const IntegerSystem<Number>& system,
                                                    const Integer& primes_of_b);

/// Along a dead end where b is 0, each unknown is p/q times the one before it, and p is only as
/// long as the rest of the dead end. Its numerator has no primes but those of p and of that one.
template <class Number>
[[nodiscard]] std::vector<Integer> suspects_of_dead_ends(const IntegerSystem<Number>& system,
                                                         const EnclosureVector& b,
                                                         const std::vector<Integer>& numerators);

}  // namespace rloracle::linear
