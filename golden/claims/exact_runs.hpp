#pragma once

#include <span>

#include "rloracle/core/solution.hpp"

// Short processes that books report on, followed in fractions. The model must have no formulas.
namespace rloracle {

/// The first sweep from zero whose largest change is below the tolerance. Throws LimitError if the
/// fractions grow too long before that.
[[nodiscard]] long sweeps_until(const Mdp& mdp, const Question& question, bool in_place,
                                const Rational& tolerance);

/// The probability of each state after these actions, taken whatever happens. An episode that ends
/// stays where it ended. Throws DomainError if an action is not available where it may be due.
[[nodiscard]] std::vector<Rational> states_after(const Mdp& mdp, std::vector<Rational> start,
                                                 std::span<const Index> plan);

}  // namespace rloracle
