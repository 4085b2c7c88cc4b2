#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/policy.hpp"

namespace rloracle {

/// By pair: whether the policy can take it in an episode that begins in a state of `start`, or in
/// any state if there is no start.
[[nodiscard]] std::vector<bool> reachable_pairs(const Mdp& mdp, const Policy& policy,
                                                const std::optional<StateDistribution>& start,
                                                std::optional<std::size_t> time_limit);

}  // namespace rloracle
