#pragma once

#include "rloracle/sampling/samplers.hpp"

namespace rloracle {

/// A row is the table after one linear_run.
[[nodiscard]] Sampler table_sampler(const Experiment& experiment, Bootstrap bootstrap);

/// A row holds the TD error of one of each column's frozen_steps.
[[nodiscard]] Sampler td_error_sampler(const Experiment& experiment, Bootstrap bootstrap,
                                       bool two_tables = false);

}  // namespace rloracle
