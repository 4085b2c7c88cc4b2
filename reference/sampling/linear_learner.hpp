#pragma once

#include "rloracle/rules/linear_td.hpp"
#include "rloracle/sampling/samplers.hpp"

// The reference linear TD(λ). Each run begins at the start, with a trace of 0.
namespace rloracle {

/// A row is the mean of δz over the steps of one run, with the weights frozen.
[[nodiscard]] Sampler linear_update_sampler(const LinearExperiment& experiment);

/// A row is the weights after one run that learns at the experiment's step size.
[[nodiscard]] Sampler linear_weight_sampler(const LinearExperiment& experiment);

}  // namespace rloracle
