#pragma once

#include <cstdint>
#include <limits>

#include "rloracle/cli/check_inputs.hpp"

// What the two halves of `sample` share.

namespace rloracle::cli {

[[nodiscard]] inline std::uint64_t seed_argument(const Arguments& arguments) {
  return arguments.count("--seed", 0, std::numeric_limits<long>::max()).value_or(0);
}

[[nodiscard]] inline Experiment with_fault_argument(const Arguments& arguments,
                                                    const Experiment& experiment, Parts parts) {
  const std::optional<std::string> name = arguments.text("--fault");
  return name ? with_fault(experiment, fault_named(*name, parts)).front() : experiment;
}

void sample_learner(const Arguments& arguments, const Subject& subject);

}  // namespace rloracle::cli
