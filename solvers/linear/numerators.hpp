#pragma once

#include <optional>
#include <vector>

#include "rloracle/linear/expansion.hpp"
#include "rloracle/linear/integer_system.hpp"

namespace rloracle::linear {

/// x_i = numerators[i] / denominator.
struct Fractions {
  std::vector<Integer> numerators;
  Integer denominator;
};

/// The order in which to find the numerators. One read from its digits costs a long
/// multiplication; one that is the last unknown of a row costs only that row's short ones. A chain
/// needs one such seed, and a grid about one line of them.
struct NumeratorPlan {
  struct Step {
    Index unknown;
    /// no_index for a seed.
    Index row;
  };

  explicit NumeratorPlan(const Graph& pattern);

  std::vector<Step> steps;
  std::vector<Index> seeds;
};

/// How many bits past the denominator's length the seeds' digits should reach.
inline constexpr long seed_guard_bits = 192;

/// The solution of A x = b, every equation checked exactly, given the seeds' digits and a
/// denominator that lacks at most small factors. Empty if the denominator is wrong.
template <class Number>
[[nodiscard]] std::optional<Fractions> recover_fractions(const IntegerSystem<Number>& system,
                                                         const EnclosureVector& b,
                                                         const NumeratorPlan& plan,
                                                         const Expansion& seeds,
                                                         Integer denominator);

}  // namespace rloracle::linear
