#pragma once

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/solution.hpp"

namespace rloracle {

/// An enclosure of v* also contains the value of the chosen policy.
struct Optimum {
  EnclosureVector v;
  Control control;
};

/// A refusal at γ = 1 that turns on the sum of a cycle's rewards, and not on the graph alone.
class CycleError : public DomainError {
 public:
  using DomainError::DomainError;
};

/// v* and the optimal actions. At γ = 1, v* counts the policies that never end, and DomainError
/// names the states where it is infinite or undefined.
[[nodiscard]] Optimum optimal_values(const Mdp& mdp, const Rational& discount,
                                     const Accuracy& accuracy);

}  // namespace rloracle
