#pragma once

#include <vector>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/enclosure.hpp"
#include "rloracle/rules/experiment.hpp"

namespace rloracle {

/// The mean and variance of each of an experiment's columns. No half-width exceeds the radius of
/// the accuracy that was asked for.
struct Moments {
  std::vector<Enclosure> mean;
  std::vector<Enclosure> variance;
};

/// By state: the discounted return of one episode from it. Throws DomainError if, at γ = 1, an
/// episode may collect rewards for ever.
[[nodiscard]] Moments return_moments(const Experiment& experiment, const Accuracy& accuracy);

/// By pair: Σ w^t (G_t - b(S_t)) ∂ log π(A_t | S_t) over one episode from the start, in the pair's
/// softmax logit. The baseline b is the experiment's table, and w is γ, or 1 if the variation drops
/// it. Throws DomainError if w = 1 and an episode may never end, and LimitError on a large model.
[[nodiscard]] Moments reinforce_moments(const Experiment& experiment, const Accuracy& accuracy);

/// The table after the experiment's steps of a linear_run. Exact fractions grow with every step, so
/// ask for digits (130 at most) beyond a few dozen steps. Throws LimitError at once if the work
/// would take more than about a minute.
[[nodiscard]] Moments table_moments(const Experiment& experiment, Bootstrap bootstrap,
                                    const Accuracy& accuracy);

/// As table_moments, and as proven, but only as narrow as a mean test needs, and far quicker.
[[nodiscard]] Moments coarse_table_moments(const Experiment& experiment, Bootstrap bootstrap);

/// By pair: the TD error of one of its frozen_steps. Exact.
[[nodiscard]] Moments td_error_moments(const Experiment& experiment, Bootstrap bootstrap,
                                       bool two_tables = false);

}  // namespace rloracle
