#pragma once

#include <optional>

#include "rloracle/core/policy.hpp"
#include "rloracle/linear/vectors.hpp"

// How a policy's episodes go, beyond their mean return.
namespace rloracle {

/// By state: the variance of the discounted return, given v_π.
[[nodiscard]] EnclosureVector return_variance(const Mdp& mdp, const Policy& policy,
                                              const Rational& discount, const EnclosureVector& v,
                                              const Accuracy& accuracy);

/// The same for episodes that are cut after `horizon` steps.
[[nodiscard]] EnclosureVector return_variance_within(const Mdp& mdp, const Policy& policy,
                                                     const Rational& discount, std::size_t horizon,
                                                     const Accuracy& accuracy);

/// By state: the expected number of steps. Throws DomainError, naming the states, where it is
/// infinite.
[[nodiscard]] EnclosureVector episode_lengths(const Mdp& mdp, const Policy& policy,
                                              std::optional<std::size_t> horizon,
                                              const Accuracy& accuracy);

struct Stationary {
  /// By state: the long-run share of the steps that are taken from it.
  EnclosureVector shares;
  /// Episodes end, and each is followed by a new one from the start distribution.
  bool restarts = false;
  /// What `shares` rests on: in a closed class its own stationary distribution, and elsewhere the
  /// expected visits of one episode, or 0 without a start.
  EnclosureVector visits;
};

/// Throws InputError if it depends on a start that is not given, and DomainError if some episodes
/// from the start end and others do not.
[[nodiscard]] Stationary stationary_distribution(const Mdp& mdp, const Policy& policy,
                                                 const std::optional<StateDistribution>& start,
                                                 const Accuracy& accuracy);

}  // namespace rloracle
