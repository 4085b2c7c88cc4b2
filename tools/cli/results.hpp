#pragma once

#include <functional>

#include <fmt/format.h>

#include "rloracle/cli/command.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/io/output_file.hpp"
#include "rloracle/iterative/iterate.hpp"
#include "rloracle/sheets/sheet.hpp"

// What the commands work out, before any of it is printed. The Python package calls these too, so
// options, defaults and messages are the same in both. Each is defined in its command's file.

namespace rloracle::cli {

/// A command's result in both of its forms.
struct Report {
  Status status;
  std::function<void(Sink&)> write_text;
  std::function<void(Sink&)> write_json;
  /// Of inputs that could not be judged, while the others were.
  std::vector<std::string> errors;
  /// What both forms are written from, if they give a method's true quantities.
  std::shared_ptr<const Sheet> sheet;
};

/// Writes the form that the arguments ask for on standard output.
[[nodiscard]] inline Status print_report(const Report& report, const Arguments& arguments) {
  for (const std::string& error : report.errors) fmt::print(stderr, "error: {}\n", error);
  OutputFile output;
  (arguments.json() ? report.write_json : report.write_text)(output);
  output.commit();
  return report.status;
}

/// Keeps the library to --threads while it lives.
[[nodiscard]] inline std::optional<ThreadLimit> thread_limit(const Arguments& arguments) {
  const auto count = arguments.count("--threads", 1, 1024);
  return count ? std::optional(ThreadLimit(*count)) : std::nullopt;
}

[[nodiscard]] Report verify_report(const Arguments& arguments);
[[nodiscard]] Report claims_report(const Arguments& arguments);
[[nodiscard]] Report update_report(const Arguments& arguments);
/// The list of all cases.
[[nodiscard]] Report cases_report();

struct Solved {
  Question question;
  Solution solution;
};
[[nodiscard]] Solved solve_as_asked(const Arguments& arguments, const Model& model);

struct Iterated {
  Question question;
  IterationResult result;
};
[[nodiscard]] Iterated iterate_as_asked(const Arguments& arguments, const Model& model);
[[nodiscard]] std::string_view status_name(IterationStatus status);
void write_iteration_text(Sink& sink, const Mdp& mdp, const Question& question,
                          const IterationResult& result);

/// Writes the file --out.
void write_golden_as_asked(const Arguments& arguments, const Model& model);

}  // namespace rloracle::cli
