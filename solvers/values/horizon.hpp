#pragma once

#include <functional>

#include "rloracle/core/policy.hpp"
#include "rloracle/linear/vectors.hpp"

// Evaluation of episodes that are cut after a number of steps.
namespace rloracle {

using StepVisitor = std::function<void(const EnclosureVector&)>;

/// v_π with `horizon` steps left. `visit`, if given, sees the values with 0, 1, ... horizon - 1.
[[nodiscard]] EnclosureVector values_within(const Mdp& mdp, const Policy& policy,
                                            const Rational& discount, std::size_t horizon,
                                            const Accuracy& accuracy,
                                            const StepVisitor& visit = {});

/// The sum of γᵗ P(Sₜ = s) over t < horizon. `visit`, if given, sees each term in turn.
[[nodiscard]] EnclosureVector occupancy_within(const Mdp& mdp, const Policy& policy,
                                               const Rational& discount,
                                               const StateDistribution& start, std::size_t horizon,
                                               const Accuracy& accuracy,
                                               const StepVisitor& visit = {});

}  // namespace rloracle
