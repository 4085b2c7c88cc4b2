#pragma once

#include "rloracle/sampling/samplers.hpp"

namespace rloracle {

/// By pair: the update of A2C or PPO over the first rollouts of one fresh run.
[[nodiscard]] Sampler rollout_sampler(const Experiment& experiment);

}  // namespace rloracle
