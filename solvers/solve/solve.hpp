#pragma once

#include "rloracle/core/solution.hpp"

namespace rloracle {

/// The proven digits of an answer that is too large to be exact by default.
inline constexpr long default_digits = 30;
inline constexpr long most_digits = 100'000;
inline constexpr std::size_t longest_horizon = 100'000'000;

/// Throws InputError or LimitError unless the question's settings make sense together.
void require_well_formed(const Mdp& mdp, const Question& question);

/// Answers the question exactly or with proven enclosures. Throws InputError if it is ill-formed,
/// DomainError if a value that it asks for does not exist, and LimitError if an exact answer was
/// demanded that would not fit in memory.
[[nodiscard]] Solution solve(const Mdp& mdp, const Question& question);

}  // namespace rloracle
