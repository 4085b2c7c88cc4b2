#pragma once

#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/gaussian_policy.hpp"

// The exact quantities of a Gaussian policy on a regulator or a bandit. Both functions throw what
// require_valid does, and LimitError at once if the fractions would take too long.
namespace rloracle::gaussian {

/// The expected discounted return, which is minus the cost, and its derivatives.
struct Gradient {
  Rational objective;
  Rows gain;
  Numbers offset;
  Numbers deviation;
  Numbers log_deviation;
};

/// Without a horizon, throws DomainError unless γ < 1 and every eigenvalue of √γ (A + BK) lies
/// inside the unit circle.
[[nodiscard]] Gradient gradient(const Regulator& task);

/// By column of one row. Throws what weights_of does.
[[nodiscard]] Moments reinforce_moments(const Regulator& task, const Reinforce& rule);

}  // namespace rloracle::gaussian
