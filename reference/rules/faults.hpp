#pragma once

#include "rloracle/rules/experiment.hpp"

// The faults of learners and estimators, gathered from the files of their rules.

namespace rloracle::fault {
/// The one fault that changes a setting, and no rule.
inline constexpr Fault wrong_discount{
    .name = "wrong-discount",
    .needs = trait::continuation,
    .remedy = "Use the discount that was declared.",
    .exposed_by = "a step that goes on in a state whose entries are not zero"};
}  // namespace rloracle::fault

namespace rloracle {

/// ~Parts{0} gives every one.
[[nodiscard]] Faults faults_of(Parts parts);

/// Throws InputError, listing the names, unless it is one of faults_of(parts).
[[nodiscard]] const Fault& fault_named(std::string_view name, Parts parts);

/// Those that wrong-discount is tried at: the usual ones, none at all, and a near miss.
[[nodiscard]] std::vector<Rational> other_discounts(const Rational& declared);

/// The forms that the fault takes in this experiment. The first is the mutant that `sample` runs.
[[nodiscard]] std::vector<Experiment> with_fault(const Experiment& experiment, const Fault& fault);

/// Throws InputError if the fault does not take that form in this experiment.
[[nodiscard]] Experiment with_form(Experiment experiment, FaultForm form);

/// The form that NAME or NAME:FORM stands for. Throws InputError, listing the choices, if none
/// does.
[[nodiscard]] Experiment with_named_fault(const Experiment& experiment, std::string_view name,
                                          Parts parts);

}  // namespace rloracle
