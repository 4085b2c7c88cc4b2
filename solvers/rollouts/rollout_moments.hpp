#pragma once

#include "rloracle/moments/moments.hpp"

namespace rloracle {

/// By pair: the update of A2C or PPO over the first rollouts of a fresh run. The enclosures are
/// proven, and about as narrow as doubles allow. For samples that are paired crosswise, the
/// variance is only bounded from above.
///
/// Throws DomainError if float32 could put a ratio on either side of the clip's edge, and
/// LimitError past the limits in docs/actor-critic.md.
[[nodiscard]] Moments rollout_moments(const Experiment& experiment);

/// The experiment whose update points where this one's does, once the advantages of a large batch
/// are centred and divided by their deviation.
[[nodiscard]] Experiment with_normalised_advantages(Experiment experiment);

}  // namespace rloracle
