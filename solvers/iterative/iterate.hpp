#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/solution.hpp"

// The textbook iterations, for their own sake: books print their iterates. `solve` is the fast way
// to the limit. Of the Question they read the discount, the policy, `digits` and `exact`.
namespace rloracle {

struct IterationSettings {
  /// Stop after exactly this many iterations. Otherwise go on until the digits are proven.
  std::optional<std::size_t> steps;
  /// The most iterations to spend on that.
  std::size_t limit = 100'000;
  /// Sweeps only: each state sees the new values of the states before it.
  bool in_place = false;
  /// Sweeps only: the values by state to start from, in place of zeros.
  std::optional<std::vector<Rational>> initial;
};

enum class IterationStatus {
  /// The values are those of the iterate asked for, not of the limit.
  iterate,
  /// The values are the limit's, exact or proven to the digits asked.
  converged,
  /// The values are the last iterate's, and only error_bound relates them to the limit.
  limit_reached,
  /// Policy iteration has stopped at a policy that is not optimal, as it can at γ = 1.
  stalled,
};

struct IterationResult {
  IterationStatus status;
  std::size_t iterations = 0;
  /// Holds v.
  Solution solution;
  /// No entry of the iterate is further than this from the true v. Empty if there is no true v.
  std::optional<Rational> error_bound;
  /// Policy iteration only: the last policy, and how many states each improvement changed.
  std::optional<Policy> policy;
  std::vector<std::size_t> changes;
};

/// Iterative policy evaluation or, without a policy, value iteration.
[[nodiscard]] IterationResult iterate_values(const Mdp& mdp, const Question& question,
                                             const IterationSettings& settings);

/// Howard's policy iteration from the question's policy. A state changes to its first best action
/// only if that is strictly better, so ties cannot make it cycle.
[[nodiscard]] IterationResult iterate_policies(const Mdp& mdp, const Question& question,
                                               const IterationSettings& settings);

/// How many policies that goes through, the first and the optimal one included. Throws DomainError
/// if it stops short of an optimal one.
[[nodiscard]] std::size_t policy_count(const Mdp& mdp, const Rational& discount, Policy policy);

}  // namespace rloracle
