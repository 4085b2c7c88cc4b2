#pragma once

#include "rloracle/gaussian/regulator.hpp"
#include "rloracle/judge/rows/suspect_check.hpp"

namespace rloracle::gaussian {

/// What a SuspectCheck holds REINFORCE's rows to. Throws what reinforce_moments does.
[[nodiscard]] RowClaim reinforce_claim(const Regulator& task, const Reinforce& rule);

}  // namespace rloracle::gaussian
