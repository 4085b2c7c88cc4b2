#include "rloracle/rules/gaussian_faults.hpp"

namespace rloracle::gaussian {
namespace {

std::vector<Mutant> mutants_with(FaultForm form, const Regulator& task, const Reinforce& rule) {
  Mutant mutant{form.fault, form.declared().name, task, rule};
  if (!form.is(fault::wrong_discount)) {
    mutant.rule.variation.add(form);
    return {mutant};
  }
  std::vector<Mutant> mutants;
  for (const Rational& discount : other_discounts(task.discount)) {
    mutants.emplace_back(mutant).task.discount = discount;
  }
  return mutants;
}

}  // namespace

std::vector<Mutant> mutants_of(const Regulator& task, const Reinforce& rule) {
  std::vector<Mutant> mutants;
  for (const FaultForm form : forms_of(reinforce_faults(task))) {
    for (Mutant& mutant : mutants_with(form, task, rule)) mutants.push_back(std::move(mutant));
  }
  return mutants;
}

Mutant mutant_named(const Regulator& task, const Reinforce& rule, std::string_view name,
                    bool convention) {
  return mutants_with(fault_form_named(name, reinforce_faults(task), convention), task, rule)
      .front();
}

}  // namespace rloracle::gaussian
