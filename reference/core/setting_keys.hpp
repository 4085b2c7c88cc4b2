#pragma once

#include "rloracle/core/number_range.hpp"
#include "rloracle/core/settings.hpp"

// The names and ranges of Settings. A key `step_size` is read from a model's probe, written to its
// golden files, and read from the option --step-size, in the order of these lists.

namespace rloracle {

struct PolicyKey {
  const char* name;
  std::optional<Policy> Settings::* member;
};

struct CountKey {
  const char* name;
  std::optional<std::size_t> Settings::* member;
  long least = 1;
  long most = most_learner_steps;
};

struct NumberKey {
  const char* name;
  std::optional<Rational> Settings::* member;
  /// Any number, if there is none.
  std::optional<NumberRange> range;
};

inline constexpr PolicyKey policy_keys[] = {{"policy", &Settings::policy},
                                            {"behaviour", &Settings::behaviour},
                                            {"new_policy", &Settings::new_policy}};

inline constexpr CountKey count_keys[] = {
    {"time_limit", &Settings::time_limit, 0},
    {"steps", &Settings::steps},
    {"n", &Settings::n},
    {"rollouts", &Settings::rollouts},
    {"group_size", &Settings::group_size, 1, most_group_size}};

inline constexpr NumberKey number_keys[] = {{"step_size", &Settings::step_size, above_zero(1)},
                                            {"lambda", &Settings::lambda, zero_to_one},
                                            {"epsilon", &Settings::epsilon, zero_to_one},
                                            {"clip", &Settings::clip, above_zero()},
                                            {"entropy", &Settings::entropy}};

}  // namespace rloracle
