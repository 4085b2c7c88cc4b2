#pragma once

#include "rloracle/judge/estimators/estimators.hpp"
#include "rloracle/judge/rows/suspect_check.hpp"
#include "rloracle/policies/logit_features.hpp"

// Rows of a policy-gradient estimator in the parameters of any differentiable policy.

namespace rloracle {

/// Throws InputError unless the estimator is a sum of scores along one episode.
[[nodiscard]] RowClaim parameter_claim(const Estimator& estimator, const Experiment& experiment,
                                       const LogitFeatures& features);

/// The estimator's rows in the logits, taken through the chain rule. The model must outlive it.
[[nodiscard]] Sampler parameter_sampler(const Estimator& estimator, const Experiment& experiment,
                                        const LogitFeatures& features);

}  // namespace rloracle
