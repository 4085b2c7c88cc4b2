#pragma once

#include "rloracle/approximation/linear_values.hpp"
#include "rloracle/dense/dense.hpp"

namespace rloracle::approximation {

using namespace dense;

/// What becomes of u <- u - α G A u, for a positive definite G; and, at α = 0, of du/dt = -G A u.
/// No eigenvalue is computed: a quadratic form that falls proves convergence, and otherwise Routh's
/// test locates the roots of the characteristic or the minimal polynomial. Throws LimitError if
/// that is needed for more than most_features_in_root_test rows.
template <class Number>
[[nodiscard]] Fate fate_of(const Matrix<Number>& g, const Matrix<Number>& a,
                           const Number& step_size);

}  // namespace rloracle::approximation
