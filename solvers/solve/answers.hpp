#pragma once

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/solution.hpp"

namespace rloracle {

/// Every quantity asked for, each worked out once from solves at this accuracy. The results are
/// proven, but may be wider than the accuracy.
[[nodiscard]] Solution answer(const Mdp& mdp, const Question& question, const Accuracy& accuracy);

}  // namespace rloracle
