#pragma once

#include "rloracle/core/model.hpp"
#include "rloracle/core/solution.hpp"

namespace rloracle {

/// Eighths of a turn from rightward towards upward; empty for an action that moves nowhere.
using Heading = std::optional<long>;

/// By state: where on the model's grid the optimal actions lead, or the policy's likeliest ones.
[[nodiscard]] std::vector<std::vector<Heading>> grid_arrows(const Model& model,
                                                            const Question& question,
                                                            const Solution& solution);

}  // namespace rloracle
