#pragma once

#include <optional>
#include <string>

#include "rloracle/core/model.hpp"

namespace rloracle {

/// Whether the policy matters: some state has more than one action.
[[nodiscard]] bool has_choices(const Mdp& mdp);

/// "uniform, optimal, text or a file", for a message.
[[nodiscard]] std::string policy_choices(const Model& model);

/// Whether it is "uniform", "optimal" or one of the model's policies.
[[nodiscard]] bool is_policy_name(const Model& model, const std::string& name);

/// The policy of that name, or else the one in that file, or else the one whose name differs
/// only in case, spaces, '-' and '_'. Empty for "optimal".
[[nodiscard]] std::optional<Policy> named_policy(const Model& model, const std::string& name,
                                                 Notices& notices);

}  // namespace rloracle
