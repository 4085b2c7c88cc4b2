#pragma once

#include "rloracle/solve/solve.hpp"

namespace rloracle::iterative {

/// The v that an iteration should reach, from the direct solver, a little finer than `digits`.
[[nodiscard]] inline EnclosureVector true_values(const Mdp& mdp, const Rational& discount,
                                                 const std::optional<Policy>& policy, long digits) {
  const Question question{.discount = discount,
                          .policy = policy,
                          .quantities = {Quantity::v},
                          .digits = std::min(digits + 2, most_digits)};
  return std::move(solve(mdp, question).values.at(Quantity::v));
}

}  // namespace rloracle::iterative
