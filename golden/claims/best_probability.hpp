#pragma once

#include "rloracle/core/solution.hpp"

namespace rloracle {

inline constexpr Index most_states_alike = 12;

/// The best of the policies that cannot tell states apart.
struct BestProbability {
  Enclosure probability;
  Enclosure objective;
};

/// Every state takes `action` with the same probability p, and shares the rest equally among its
/// other actions. Encloses the p in (0, 1) of greatest J, to 2^-bits, and that J. Of the question
/// it reads the discount and the start. Throws DomainError unless J rises to a single peak.
[[nodiscard]] BestProbability best_probability(const Mdp& mdp, Question question, Index action,
                                               long bits);

}  // namespace rloracle
