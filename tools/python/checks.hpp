#pragma once

#include "bindings.hpp"
#include "rloracle/cli/check_inputs.hpp"
#include "rloracle/harness/env.hpp"
#include "rloracle/statistics/verdict.hpp"

// What the bindings of the checks and of the environment share.

namespace rloracle::python {

// Each is defined in the file of its name, and called in module.cpp.
void bind_checks(nb::module_& module);
void bind_learning(nb::module_& module);

[[nodiscard]] cli::Report report_of(Verdict verdict, std::string text, std::string json);

/// The experiment of a run that is yet to be made, with the initial tables that are given.
[[nodiscard]] Experiment run_as_asked(const cli::Arguments& arguments, const cli::Subject& subject,
                                      const Learner& learner);

/// A log as numbers, row after row, in the order of Transition's members; -1 is for no choice.
inline constexpr std::size_t log_width = 8;
[[nodiscard]] OutputArray<double> log_numbers(std::span<const Transition> log);
/// Throws InputError, naming the row, for an index that the model does not have.
[[nodiscard]] Transition logged_transition(std::span<const double> numbers, std::size_t row,
                                           const Mdp& mdp);

[[nodiscard]] inline OutputArray<double> array_of(std::span<const double> values) {
  return make_array<double>(values.size(), [&](std::size_t i) { return values[i]; });
}

}  // namespace rloracle::python
