#pragma once

#include "rloracle/findings/findings.hpp"
#include "rloracle/policies/trust_region.hpp"

// Judges the policy that one step of TRPO arrived at.

namespace rloracle {

inline constexpr double usual_step_tolerance = 0.02;

[[nodiscard]] std::vector<const Fault*> step_faults();

/// By pair: where the reference step arrives in doubles, with any fault of step_faults() built in.
[[nodiscard]] std::vector<double> reference_step(const Surrogate& surrogate,
                                                 const LogitFeatures& features,
                                                 const TrustSettings& settings,
                                                 const Variation& variation = {});

struct StepReport : Judgement {
  /// Σ weight(s) Σ |difference of probabilities| from the right policy, and the most allowed.
  double distance = 0;
  double allowed = 0;
  WorstEntry worst{};
  /// The mean KL divergence of the given policy, in the declared direction, and its surrogate gain.
  double kl = 0;
  double gain = 0;
  double kl_limit = 0;
};

/// `probabilities` go by pair, and may be off by `tolerance` times the distance that the right step
/// covers. Where the search comes within rounding of the limit, both of its outcomes pass.
[[nodiscard]] StepReport check_step(const Surrogate& surrogate, const LogitFeatures& features,
                                    const TrustSettings& settings,
                                    std::span<const double> probabilities,
                                    double tolerance = usual_step_tolerance);

[[nodiscard]] std::string report_text(const StepReport& report, const Mdp& mdp);
[[nodiscard]] std::string report_json(const StepReport& report, const Mdp& mdp);

}  // namespace rloracle
