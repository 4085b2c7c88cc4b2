#pragma once

#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/episode_rules.hpp"

// The moments of the estimators that are made from whole episodes, by two independent routes.

namespace rloracle {

/// Whether the estimate is a polynomial in sums over one episode, or a mean of such.
[[nodiscard]] bool has_linear_moments(EpisodeRule rule, const Variation& variation);

/// By parameter and pair: ∂ log π / ∂θ. If empty, a gradient's parameters are the logits.
using Scores = std::vector<std::vector<Rational>>;

/// By linear systems, for any model, if has_linear_moments. Throws DomainError if the mean does not
/// exist, and LimitError if the variance is infinite or the model is too large.
[[nodiscard]] Moments solved_moments(EpisodeRule rule, const Experiment& experiment,
                                     const Accuracy& accuracy, const Scores& scores = {});

/// From the estimate of every episode or group; exact, unless advantages are divided by a
/// deviation. Throws LimitError if there are too many, or if the variation reads other episodes.
[[nodiscard]] Moments enumerated_moments(EpisodeRule rule, const Experiment& experiment);

/// By linear systems wherever they exist.
[[nodiscard]] inline Moments episode_moments(EpisodeRule rule, const Experiment& experiment,
                                             const Accuracy& accuracy) {
  return has_linear_moments(rule, experiment.variation) ? solved_moments(rule, experiment, accuracy)
                                                        : enumerated_moments(rule, experiment);
}

}  // namespace rloracle
