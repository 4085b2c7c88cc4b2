#pragma once

#include "rloracle/rules/faults.hpp"
#include "rloracle/rules/gaussian_policy.hpp"

namespace rloracle::gaussian {

/// REINFORCE with one form of a known fault.
struct Mutant {
  const Fault* fault;
  /// What follows the fault's name and a colon, if it has several forms.
  std::string_view form;
  Regulator task;
  Reinforce rule;
};

/// Every form of every fault that concerns the task, each on top of `rule`.
[[nodiscard]] std::vector<Mutant> mutants_of(const Regulator& task, const Reinforce& rule);

/// The one that NAME or NAME:FORM stands for. Throws InputError, listing the choices, if none does,
/// or if a convention is asked for and it is none.
[[nodiscard]] Mutant mutant_named(const Regulator& task, const Reinforce& rule,
                                  std::string_view name, bool convention = false);

}  // namespace rloracle::gaussian
