#include "rloracle/rules/faults.hpp"

#include <algorithm>

#include "rloracle/rules/fault_forms.hpp"
#include "rloracle/rules/named.hpp"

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

std::vector<const Fault*> faults_of(Parts parts) {
  std::vector<const Fault*> faults;
  for (const std::span<const Fault> family : {learner_faults(), episode_faults()}) {
    for (const Fault& fault : family) {
      const bool is_spared = (fault.unless & parts) != 0 && parts != ~Parts{0};
      if ((fault.parts & ~parts) == 0 && !is_spared) faults.push_back(&fault);
    }
  }
  return faults;
}

const Fault& fault_named(std::string_view name, Parts parts) {
  const std::vector<const Fault*> faults = faults_of(parts);
  return *named(faults, name, "fault of this estimator", [](const Fault* f) { return f->name; });
}

std::vector<Experiment> with_fault(const Experiment& experiment, const Fault& fault) {
  std::vector<Experiment> forms;
  if (fault.vary != nullptr) {
    for (const auto vary : {fault.vary, fault.vary_otherwise, fault.vary_thirdly}) {
      if (vary != nullptr) vary(forms.emplace_back(experiment).variation);
    }
    if (experiment.rollouts && fault.vary_in_rollouts != nullptr) {
      fault.vary_in_rollouts(forms.emplace_back(experiment).variation);
    }
  } else {
    for (const Rational& discount : other_discounts(experiment.discount)) {
      forms.emplace_back(experiment).discount = discount;
    }
  }
  return forms;
}

FaultForm fault_form_named(std::string_view name, const std::vector<const Fault*>& faults,
                           bool convention) {
  const std::size_t colon = name.find(':');
  const Fault* fault =
      named(faults, name.substr(0, colon), "fault of this estimator", &Fault::name);
  if (convention && !fault->convention) {
    throw InputError(
        fmt::format("{} is a fault, not a convention. {}", fault->name, fault->remedy));
  }
  if (colon == std::string_view::npos) return {fault};
  const auto& names = fault->form_names;
  const std::size_t count = std::ranges::find(names, std::string_view()) - names.begin();
  if (count == 0) {
    throw InputError(fmt::format("{} has no named forms; leave out the colon", fault->name));
  }
  return {fault, named(std::views::iota(std::size_t{0}, count), name.substr(colon + 1),
                       fault->convention ? "form of this convention" : "form of this fault",
                       [&](std::size_t i) { return names[i]; })};
}

Experiment with_named_fault(const Experiment& experiment, std::string_view name, Parts parts) {
  const auto [fault, form] = fault_form_named(name, faults_of(parts), false);
  const std::vector<Experiment> forms = with_fault(experiment, *fault);
  if (form >= forms.size()) {
    throw InputError(
        fmt::format("{} does not take that form here; leave out the colon", fault->name));
  }
  return forms[form];
}

}  // namespace rloracle
