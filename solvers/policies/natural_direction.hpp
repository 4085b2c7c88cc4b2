#pragma once

#include "rloracle/policies/logit_features.hpp"
#include "rloracle/policies/surrogate.hpp"

namespace rloracle {

/// The most parameters that may depend on each other through the Fisher matrix.
inline constexpr std::size_t most_coupled_parameters = 48;

/// F = Σ weight(s) Σ π(a | s) ψψ' for the scores ψ, and what it makes of the surrogate's gradient.
struct NaturalDirection {
  /// The nonzero entries of F, without the damping.
  std::vector<LogitFeatures::Row> fisher;
  std::vector<Rational> gradient;
  /// (F + damping)⁺ gradient, at which conjugate gradients from 0 arrive.
  std::vector<Rational> direction;
};

/// Exact. Throws LimitError past most_coupled_parameters.
[[nodiscard]] NaturalDirection natural_direction(const Surrogate& surrogate,
                                                 const LogitFeatures& scores,
                                                 const Rational& damping);

}  // namespace rloracle
