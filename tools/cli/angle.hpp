#pragma once

#include "rloracle/cli/check_reports.hpp"
#include "rloracle/judge/black_box/accuracy_check.hpp"

// `accuracy` with --estimator and --angle.

namespace rloracle::cli {

/// What `accuracy` takes only with --estimator, if it is not among `taken` already.
[[nodiscard]] std::vector<Parameter> angle_parameters(const std::vector<Parameter>& taken);

/// --share, --alpha and --beta, with this tolerance.
[[nodiscard]] AccuracyOptions accuracy_options(const Arguments& arguments, double tolerance);

/// Empty without --estimator. Throws InputError for options of the other kind of check.
[[nodiscard]] std::optional<Report> angle_report(const Arguments& arguments, const RowSource& rows);

}  // namespace rloracle::cli
