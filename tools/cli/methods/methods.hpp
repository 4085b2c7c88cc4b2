#pragma once

#include "rloracle/cli/methods/method.hpp"

namespace rloracle::cli {

// Each is defined in the file of its name; those of A2C and PPO in rollouts.cpp.
[[nodiscard]] DeepMethod derivatives_method();
[[nodiscard]] DeepMethod trpo_method();
[[nodiscard]] DeepMethod linear_method();
[[nodiscard]] DeepMethod gaussian_method();
[[nodiscard]] DeepMethod a2c_method();
[[nodiscard]] DeepMethod ppo_method();
[[nodiscard]] DeepMethod dqn_method();
[[nodiscard]] DeepMethod search_method();

/// In the order of --help.
inline std::vector<DeepMethod> all_methods() {
  return {derivatives_method(), trpo_method(), linear_method(), gaussian_method(),
          a2c_method(),         ppo_method(),  dqn_method(),    search_method()};
}

}  // namespace rloracle::cli
