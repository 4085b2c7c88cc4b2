#pragma once

#include "rloracle/policies/natural_direction.hpp"

// One step of TRPO on a softmax policy: Schulman et al. (2015), appendix C.
namespace rloracle {

struct TrustSettings {
  Rational kl_limit = fraction(1, 100);
  Rational damping = 0;
  Rational shrink = fraction(4, 5);
  /// How many step lengths are tried.
  std::size_t tries = 10;
  /// The limit is on KL(new ‖ old).
  bool reversed_kl = false;
};

/// A policy on the search line.
struct TrialPolicy {
  /// By pair.
  std::vector<Enclosure> probabilities;
  Enclosure kl;
  Enclosure gain;
};

/// The policies θ + share · length · direction, whose length puts the quadratic model of the KL
/// divergence at the limit.
class SearchLine {
 public:
  /// The surrogate outlives the line.
  SearchLine(const Surrogate& surrogate, const LogitFeatures& scores,
             std::span<const Rational> direction, const TrustSettings& settings);

  /// Whether the direction changes no probability, so that there is nothing to try.
  [[nodiscard]] bool is_still() const { return squared_length_.is_zero(); }
  [[nodiscard]] const Rational& squared_length() const { return squared_length_; }
  /// Every number is within about 2^-bits.
  [[nodiscard]] TrialPolicy at(const Rational& share, long bits) const;

 private:
  const Surrogate& surrogate_;
  bool reversed_kl_;
  /// By pair: the change of the logit along the direction, whose mean under the policy is 0.
  std::vector<Rational> moves_;
  Rational squared_length_;
};

struct TrustStep {
  NaturalDirection natural;
  /// What the natural direction is multiplied by before the search.
  Enclosure full_length;
  /// All that were tried, longest first.
  std::vector<TrialPolicy> tried;
  /// Whether the last of them keeps within the limit and gains. If not, the policy stays.
  bool accepted = false;
  /// By parameter: the change.
  std::vector<Enclosure> step;
  TrialPolicy result;
};

/// Every comparison in the search is decided on proven bounds, and no enclosure is wider than
/// 10^-digits / 2 times max(1, |value|). Throws InputError for settings out of range.
[[nodiscard]] TrustStep trust_step(const Surrogate& surrogate, const LogitFeatures& features,
                                   const TrustSettings& settings, long digits = 30);

}  // namespace rloracle
