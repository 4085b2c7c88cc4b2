#pragma once

#include "rloracle/cli/command.hpp"
#include "rloracle/findings/findings.hpp"
#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/judge/rows/row_check.hpp"

// The readers of single options that the checks share.

namespace rloracle::cli {

[[nodiscard]] std::size_t batch_argument(const Arguments& arguments);
/// --alpha and --beta.
[[nodiscard]] ErrorRates rates_argument(const Arguments& arguments, ErrorRates defaults);
/// Those, and --batch, --tolerance and --rounding.
[[nodiscard]] RowCheckOptions row_options_argument(const Arguments& arguments);
/// --precision, or else float32.
[[nodiscard]] Precision precision_argument(const Arguments& arguments);
[[nodiscard]] Learner learner_argument(const Arguments& arguments);

}  // namespace rloracle::cli
