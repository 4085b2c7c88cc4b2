#include "rloracle/rules/faults.hpp"

#include <algorithm>

#include "rloracle/rules/episode_estimate.hpp"
#include "rloracle/rules/minibatch_learner.hpp"
#include "rloracle/rules/named.hpp"
#include "rloracle/rules/rollouts.hpp"

namespace rloracle {

std::vector<Rational> other_discounts(const Rational& declared) {
  std::vector<Rational> others;
  for (const Rational& other : {fraction(9, 10), fraction(99, 100), Rational(1), fraction(19, 20),
                                Rational(declared - fraction(1, 100))}) {
    if (other >= 0 && other != declared && std::ranges::count(others, other) == 0) {
      others.push_back(other);
    }
  }
  return others;
}

Faults faults_of(Parts parts) {
  Faults all;
  for (const auto family : {target_faults, tabular_faults, minibatch_faults, return_faults,
                            episode_faults, rollout_faults}) {
    for (const Fault* fault : family()) all.push_back(fault);
  }
  all.push_back(&fault::wrong_discount);
  return concerning(parts, std::move(all));
}

const Fault& fault_named(std::string_view name, Parts parts) {
  return *named(faults_of(parts), name, "fault of this estimator", &Fault::name);
}

std::vector<Experiment> with_fault(const Experiment& experiment, const Fault& fault) {
  std::vector<Experiment> forms;
  if (&fault == &fault::wrong_discount) {
    for (const Rational& discount : other_discounts(experiment.discount)) {
      forms.emplace_back(experiment).discount = discount;
    }
    return forms;
  }
  for (const FaultForm form : forms_of({&fault}, experiment.rollouts ? place::rollouts : 0)) {
    forms.emplace_back(experiment).variation.add(form);
  }
  return forms;
}

Experiment with_form(Experiment experiment, FaultForm form) {
  if (form.is(fault::wrong_discount)) return with_fault(experiment, *form.fault).front();
  if (form.declared().only_in == place::rollouts && !experiment.rollouts) {
    throw InputError(
        fmt::format("{} does not take that form here; leave out the colon", form.fault->name));
  }
  experiment.variation.add(form);
  return experiment;
}

Experiment with_named_fault(const Experiment& experiment, std::string_view name, Parts parts) {
  return with_form(experiment, fault_form_named(name, faults_of(parts), false));
}

}  // namespace rloracle
