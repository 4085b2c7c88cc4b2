#pragma once

#include "rloracle/control/optimal.hpp"

namespace rloracle::control {

/// optimal_values at γ = 1.
[[nodiscard]] Optimum optimal_total_reward(const Mdp& mdp, const Accuracy& accuracy);

}  // namespace rloracle::control
