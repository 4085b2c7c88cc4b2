#pragma once

#include <optional>
#include <string>

#include "rloracle/core/solution.hpp"

namespace rloracle {

/// Why the quantity has no meaning for this kind of question, with the remedy; empty if it has one.
[[nodiscard]] std::optional<std::string> why_not_offered(const Question& question,
                                                         Quantity quantity);

/// Whether the answer depends on the rewards and the discount, and not on the chain alone.
[[nodiscard]] bool involves_rewards(const Question& question);

}  // namespace rloracle
