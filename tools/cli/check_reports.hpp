#pragma once

#include <span>
#include <variant>

#include "rloracle/cli/results.hpp"
#include "rloracle/findings/findings.hpp"
#include "rloracle/io/run_tables.hpp"

// As results.hpp, for the checks. Their long inputs are in a file or in memory.

namespace rloracle::cli {

/// A file's name, or rows with every column that the check defines, one after another.
using RowSource = std::variant<std::string, std::span<const double>>;

struct LogInMemory {
  std::size_t size;
  /// Throws InputError for a state or an action that the model does not have.
  std::function<LoggedStep(std::size_t row, const Mdp&)> step;
};
/// A file's name, or the steps.
using LogSource = std::variant<std::string, LogInMemory>;

[[nodiscard]] Report check_report(const Arguments& arguments, const RowSource& rows);
[[nodiscard]] Report plan_report(const Arguments& arguments);
[[nodiscard]] Report expectation_report(const Arguments& arguments, const RowSource& estimates);
[[nodiscard]] Report replay_report(const Arguments& arguments, const LogSource& log);
[[nodiscard]] Report transitions_report(const Arguments& arguments, const LogSource& log);
/// `by_action` tells of rows in memory what a file's header would.
[[nodiscard]] Report accuracy_report(const Arguments& arguments, const RowSource& rows,
                                     bool by_action);

[[nodiscard]] Status status_of(Verdict verdict);
[[nodiscard]] Report report_of(Verdict verdict, std::string text, std::string json);

template <class Result, class Context>
[[nodiscard]] Report judged(const Result& result, const Context& context) {
  return report_of(result.verdict, report_text(result, context), report_json(result, context));
}

}  // namespace rloracle::cli
