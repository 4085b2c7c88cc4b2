#pragma once

#include "bindings.hpp"
#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/sampling_inputs.hpp"
#include "rloracle/harness/env.hpp"

// What the bindings of the checks and of the environment share.

namespace rloracle::python {

// Each is defined in the file of its name, and called in module.cpp.
void bind_checks(nb::module_& module);
void bind_learning(nb::module_& module);

/// A log as numbers, row after row, in the order of Transition's members; -1 is for no choice.
inline constexpr std::size_t log_width = 8;
[[nodiscard]] OutputArray<double> log_numbers(std::span<const Transition> log);
/// Throws InputError, naming the row, for an index that the model does not have.
[[nodiscard]] Transition logged_transition(std::span<const double> numbers, std::size_t row,
                                           const Mdp& mdp);

}  // namespace rloracle::python
