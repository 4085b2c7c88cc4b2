#pragma once

#include "rloracle/judge/estimators/estimators.hpp"
#include "rloracle/rules/episode_rules.hpp"

namespace rloracle {

/// Throws InputError, listing the names, unless it is one of episode_estimators().
[[nodiscard]] EpisodeRule episode_rule_of(const Estimator& estimator);

}  // namespace rloracle
