#pragma once

#include <string_view>

#include "rloracle/core/real.hpp"

namespace rloracle {

/// Reads numbers, + - * / ^, brackets, sqrt, exp, log, poisson and poisson_tail. Throws an Error
/// that says what is wrong, without repeating the text.
[[nodiscard]] Real parse_formula(std::string_view text);

/// P(X = count) for a Poisson variable X of this mean.
[[nodiscard]] Real poisson(const Real& mean, long count);
/// P(X >= count).
[[nodiscard]] Real poisson_tail(const Real& mean, long count);

/// exp(logit) / Σ exp(logit), for at least one logit. Rational if all are alike.
[[nodiscard]] std::vector<Real> softmax(std::span<const Real> logits);

}  // namespace rloracle
