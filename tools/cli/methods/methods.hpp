#pragma once

#include "rloracle/cli/methods/method.hpp"

namespace rloracle::cli {

// Each is defined in the file of its name.

// policies
[[nodiscard]] Method derivatives_method();
[[nodiscard]] Method trpo_method();

// linear values
[[nodiscard]] Method linear_method();

// continuous actions
[[nodiscard]] Method gaussian_method();

// rollouts
[[nodiscard]] Method a2c_method();
[[nodiscard]] Method ppo_method();

// action values
[[nodiscard]] Method dqn_method();

// games
[[nodiscard]] Method search_method();

/// In the order of --help.
inline std::vector<Method> all_methods() {
  return {
      // policies
      derivatives_method(),
      trpo_method(),

      // linear values
      linear_method(),

      // continuous actions
      gaussian_method(),

      // rollouts
      a2c_method(), ppo_method(),

      // action values
      dqn_method(),

      // games
      search_method(),
  };
}

}  // namespace rloracle::cli
