#pragma once

#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/sampling/samplers.hpp"

namespace rloracle {

/// An episode that outlasts this throws LimitError.
inline constexpr std::size_t max_episode_steps = 100'000'000;

/// Rows of an estimator that is made from whole episodes. An episode is cut once its later steps
/// weigh less than 2^-60 in all. Throws what played_chain throws.
[[nodiscard]] Sampler episode_sampler(EpisodeRule rule, const Experiment& experiment);

}  // namespace rloracle
