#pragma once

#include <vector>

#include "rloracle/core/policy.hpp"

namespace rloracle::iterative {

/// Makes the steps of policy iteration for as long as every state's best action is proven to lead
/// by more than the margin, and lists how many states each changed, until the list has `most`.
/// Such steps need only machine words, however long the model's numbers. Returns whether the
/// policy is proven optimal. Does nothing at γ = 1.
[[nodiscard]] bool improve_while_clear(const Mdp& mdp, const Rational& discount,
                                       const Rational& margin, std::size_t most, Policy& policy,
                                       std::vector<std::size_t>& changes);

}  // namespace rloracle::iterative
