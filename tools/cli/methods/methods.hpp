#pragma once

#include "rloracle/cli/methods/method.hpp"

namespace rloracle::cli {

// Each is defined in the file of its name.

// policies
[[nodiscard]] DeepMethod derivatives_method();
[[nodiscard]] DeepMethod trpo_method();

// linear values
[[nodiscard]] DeepMethod linear_method();

// continuous actions
[[nodiscard]] DeepMethod gaussian_method();

// rollouts
[[nodiscard]] DeepMethod a2c_method();
[[nodiscard]] DeepMethod ppo_method();

// action values
[[nodiscard]] DeepMethod dqn_method();

// games
[[nodiscard]] DeepMethod search_method();

/// In the order of --help.
inline std::vector<DeepMethod> all_methods() {
  return {
      // policies
      derivatives_method(),
      trpo_method(),

      // linear values
      linear_method(),

      // continuous actions
      gaussian_method(),

      // rollouts
      a2c_method(),
      ppo_method(),

      // action values
      dqn_method(),

      // games
      search_method(),
  };
}

}  // namespace rloracle::cli
