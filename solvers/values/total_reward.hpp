#pragma once

#include "rloracle/core/policy.hpp"

namespace rloracle {

/// Throws DomainError unless the undiscounted return has a finite expectation from every state,
/// which is so exactly when no closed class pays a nonzero reward. The message names the states,
/// and says whether each one's value is +infinity, -infinity or undefined.
void require_finite_returns(const Mdp& mdp, const Policy& policy);

/// What the user can do when values do not exist at γ = 1.
inline constexpr std::string_view endless_remedy =
    "Use a discount below 1 or --horizon; reward per step is another question, --average";

}  // namespace rloracle
