#pragma once

#include "rloracle/judge/rows/suspect_check.hpp"
#include "rloracle/rules/linear_td.hpp"

namespace rloracle {

/// What the rows of linear_update_sampler are held to, and what each known fault would make of
/// them. The moments are those of the whole run, so its steps are not taken as independent. Throws
/// LimitError if steps x time limit x outcomes x features is above 3 x 10^8, and DomainError if the
/// moments overflow.
[[nodiscard]] RowClaim linear_update_claim(const LinearExperiment& experiment);

}  // namespace rloracle
