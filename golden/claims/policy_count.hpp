#pragma once

#include <optional>

#include "rloracle/core/policy.hpp"

namespace rloracle {

/// How many policies policy iteration goes through, the first and the optimal one included. Throws
/// DomainError if it stops short of an optimal one.
[[nodiscard]] long policy_count(const Mdp& mdp, const Rational& discount, const Policy& first);

/// The same from 50-bit integers, which is ten times faster where the model has long numbers or
/// formulas. Empty unless their error bounds prove every choice, as they cannot where actions tie.
[[nodiscard]] std::optional<long> policy_count_in_words(const Mdp& mdp, const Rational& discount,
                                                        const Policy& first);

}  // namespace rloracle
