#pragma once

#include "rloracle/rules/gaussian_policy.hpp"
#include "rloracle/sampling/samplers.hpp"

namespace rloracle::gaussian {

/// Simulates one episode for each row, whose entries are columns_of(task, rule). It owns all that
/// it reads. Throws what require_valid and weights_of do.
[[nodiscard]] Sampler reinforce_sampler(const Regulator& task, const Reinforce& rule);

}  // namespace rloracle::gaussian
