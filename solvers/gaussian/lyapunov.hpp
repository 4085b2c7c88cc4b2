#pragma once

#include "rloracle/rules/gaussian_policy.hpp"

namespace rloracle::gaussian {

/// The P with P = C + γ M'P M, checked against that equation. Empty if γ times a product of two of
/// M's eigenvalues is 1.
[[nodiscard]] std::optional<Rows> solve_lyapunov(const Rows& m, const Rational& discount,
                                                 const Rows& c);

/// Whether every eigenvalue of √γ M lies strictly inside the unit circle.
[[nodiscard]] bool is_stable(const Rows& m, const Rational& discount);

}  // namespace rloracle::gaussian
