#pragma once

#include <optional>

#include "rloracle/core/enclosure.hpp"
#include "rloracle/core/policy.hpp"

// What TRPO maximises: Schulman et al. (2015), after Kakade and Langford (2002).
namespace rloracle {

/// The gain of a policy π' over `policy`, Σ terms(s, a) (π'(a | s) / π(a | s) - 1).
struct Surrogate {
  /// Outlives the surrogate.
  const Mdp* mdp;
  Policy policy;
  /// By state, summing to 1: what the mean KL divergence and the Fisher matrix are taken over.
  std::vector<Rational> state_weights;
  /// By pair.
  std::vector<Rational> terms;
};

/// The mean of advantage times ratio when states are drawn by their discounted occupancy. Throws
/// LimitError unless the values are fractions of modest size.
[[nodiscard]] Surrogate expected_surrogate(const Mdp& mdp, const Policy& policy,
                                           const Rational& discount,
                                           const StateDistribution& start);

struct AdvantageSample {
  Index pair;
  Rational advantage;
};

/// The same mean over a batch. Throws InputError if it is empty or the policy never takes a pair.
[[nodiscard]] Surrogate batch_surrogate(const Mdp& mdp, const Policy& policy,
                                        std::span<const AdvantageSample> batch);

struct PolicyComparison {
  Rational objective;
  Rational new_objective;
  /// Σ d'(s) Σ π'(a | s) A(s, a), with the new occupancy and the old advantages. The
  /// performance-difference identity says that it is new_objective - objective.
  Rational advantage_sum;
  /// The same with the old occupancy, which is what the surrogate predicts.
  Rational predicted_gain;
  /// The mean KL(π ‖ π') and KL(π' ‖ π) under the old occupancy; empty if infinite.
  std::optional<Enclosure> kl;
  std::optional<Enclosure> reversed_kl;
};

/// Throws as expected_surrogate does.
[[nodiscard]] PolicyComparison compare_policies(const Mdp& mdp, const Policy& policy,
                                                const Policy& new_policy, const Rational& discount,
                                                const StateDistribution& start, long digits = 30);

}  // namespace rloracle
