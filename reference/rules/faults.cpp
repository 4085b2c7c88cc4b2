#include "rloracle/rules/faults.hpp"

#include <algorithm>

#include "rloracle/rules/named.hpp"

namespace rloracle {
namespace {

/// The usual discounts, none at all, and a near miss.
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

}  // namespace

std::vector<const Fault*> faults_of(Parts parts) {
  std::vector<const Fault*> faults;
  for (const std::span<const Fault> family : {learner_faults(), episode_faults()}) {
    for (const Fault& fault : family) {
      if ((fault.parts & ~parts) == 0) faults.push_back(&fault);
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

}  // namespace rloracle
