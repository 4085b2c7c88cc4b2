#pragma once

#include <fmt/format.h>

#include "rloracle/cli/command.hpp"
#include "rloracle/judge/findings.hpp"

namespace rloracle::cli {

[[nodiscard]] Status status_of(Verdict verdict);

/// Prints the report, and returns its verdict's status.
template <class Report>
[[nodiscard]] Status print_report(const Arguments& arguments, const Mdp& mdp,
                                  const Report& report) {
  fmt::print("{}", arguments.json() ? report_json(report, mdp) : report_text(report, mdp));
  return status_of(report.verdict);
}

}  // namespace rloracle::cli
