#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/policy.hpp"

namespace rloracle::verifier {

/// By pair: whether the policy takes it.
[[nodiscard]] std::vector<bool> pairs_taken(const Mdp& mdp, const Policy& policy);

/// By state: whether it lies in an end component of the `allowed` pairs, which is a set of states
/// that some of those pairs keep an episode in for ever, visiting all of them.
[[nodiscard]] std::vector<bool> in_end_component(const Mdp& mdp, std::vector<bool> allowed);

/// By state: whether it lies in a closed class of the policy's chain, where no episode ends.
[[nodiscard]] std::vector<bool> in_closed_class(const Mdp& mdp, const Policy& policy);

/// By state: the member that stands for its closed class, if it is in one.
[[nodiscard]] std::vector<std::optional<Index>> closed_class_of(const Mdp& mdp,
                                                                const Policy& policy);

/// By state: whether it has actions and a positive discounted occupancy.
[[nodiscard]] std::vector<bool> occupied_states(const Mdp& mdp, const Policy& policy,
                                                const StateDistribution& start,
                                                const Rational& discount);

}  // namespace rloracle::verifier
