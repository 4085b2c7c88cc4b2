#pragma once

#include "rloracle/judge/black_box/accuracy_check.hpp"
#include "rloracle/judge/estimators/estimators.hpp"

namespace rloracle {

/// Whether the typical run's update points within `options.tolerance` degrees of the estimator's
/// expected one, whatever its length. That is what clipping a gradient leaves, and with
/// `normalised` what standardising a large batch of advantages does.
///
/// Each row is one independent run, in the experiment's columns. The test is the binomial one of
/// check_accuracy, so its error rates hold for any distribution of rows. Throws DomainError if the
/// expected update has no direction.
[[nodiscard]] AccuracyReport check_angle(const Estimator& estimator, const Experiment& experiment,
                                         std::span<const double> rows,
                                         const AccuracyOptions& options, bool normalised = false);

}  // namespace rloracle
