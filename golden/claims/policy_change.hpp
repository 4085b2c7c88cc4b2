#pragma once

#include "rloracle/core/mdp.hpp"

namespace rloracle {

/// Lets every reward that equals `varied` be r instead. Returns the r nearest to `near` at which
/// the optimal actions change, exactly. Throws DomainError if there is none.
[[nodiscard]] Rational nearest_policy_change(const Mdp& mdp, const Rational& discount,
                                             const Rational& varied, const Rational& near);

}  // namespace rloracle
