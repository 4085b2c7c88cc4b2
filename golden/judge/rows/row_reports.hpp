#pragma once

#include <string>

#include "rloracle/judge/rows/row_check.hpp"

// What `check` and `plan` print.

namespace rloracle {

[[nodiscard]] std::string report_text(const RowReport& report, const Mdp& mdp);
[[nodiscard]] std::string report_json(const RowReport& report, const Mdp& mdp);

/// With the settings that the rows must be made with, the table included.
[[nodiscard]] std::string plan_text(const RowPlan& plan, const Experiment& experiment);
[[nodiscard]] std::string plan_json(const RowPlan& plan, const Experiment& experiment);

/// The same for a SuspectCheck, whose columns have these names.
[[nodiscard]] std::string report_text(const MeanReport& report,
                                      const std::vector<std::string>& names);
[[nodiscard]] std::string report_json(const MeanReport& report,
                                      const std::vector<std::string>& names);
[[nodiscard]] std::string plan_text(const RowPlan& plan, const std::vector<std::string>& names);
[[nodiscard]] std::string plan_json(const RowPlan& plan, const std::vector<std::string>& names);

}  // namespace rloracle
