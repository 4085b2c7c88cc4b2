#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rloracle/core/policy.hpp"

namespace rloracle {

inline constexpr long most_learner_steps = 1'000'000'000;
inline constexpr long most_group_size = 1'000'000;

/// Settings of estimators and learners, as a user gives them or as a probe case suggests them.
struct Settings {
  std::optional<Policy> policy;
  std::optional<Policy> behaviour;
  /// 0 for none.
  std::optional<std::size_t> time_limit;
  std::optional<std::size_t> steps;
  std::optional<std::size_t> n;
  std::optional<std::size_t> group_size;
  std::optional<Rational> step_size;
  std::optional<Rational> lambda;
  std::optional<Rational> epsilon;
  // Of A2C and PPO.
  std::optional<std::size_t> rollouts;
  std::optional<Policy> new_policy;
  std::optional<Rational> clip;
  std::optional<Rational> entropy;
  /// An initial or frozen table by state, terminal states included; or empty.
  std::vector<Rational> values;
  /// The same by state * actions + action, and the other table of double Q-learning.
  std::vector<Rational> action_values;
  std::vector<Rational> second_action_values;
  /// The mean test's ε, by estimator.
  std::map<std::string, Rational, std::less<>> tolerance;
};

}  // namespace rloracle
