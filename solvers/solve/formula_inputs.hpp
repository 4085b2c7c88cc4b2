#pragma once

#include "rloracle/core/solution.hpp"

namespace rloracle {

using RationalSolver = Solution (*)(const Mdp& mdp, const Question& question, long digits);

/// Solves a question whose inputs hold formulas, to this many digits. It solves a rational model
/// nearby, and widens each result by a proven bound on the difference. What has no such bound is
/// refused with a DomainError.
[[nodiscard]] Solution solve_formulas(const Mdp& mdp, const Question& question, long digits,
                                      RationalSolver solver);

}  // namespace rloracle
