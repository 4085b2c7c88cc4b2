#include "rloracle/rules/gaussian_faults.hpp"

#include <algorithm>

#include "rloracle/rules/fault_forms.hpp"
#include "rloracle/rules/function_faults.hpp"
#include "rloracle/rules/named.hpp"

namespace rloracle::gaussian {
namespace {

struct Switch {
  Fault fault;
  bool Reinforce::* setting;
};

constexpr std::array switches = {
    Switch{
        method_fault(
            "action-not-detached",
            "Hold the action constant in its log density: draw it with sample(), not rsample()."),
        &Reinforce::differentiates_action},
    Switch{method_fault("std-for-log-std",
                        "The gradient in log sigma is sigma times that in sigma; say which the "
                        "rows hold with --parameter."),
           &Reinforce::confuses_deviation},
    Switch{method_fault("dimensions-averaged",
                        "Sum the log densities of an action's dimensions; do not average them."),
           &Reinforce::averages_dimensions},
    Switch{method_fault(
               "gradient-negated",
               "Give the gradient of the return, which is minus that of the loss or the cost."),
           &Reinforce::negates},
};

struct Misreading {
  std::string_view form;
  Reading draw;
  Reading exponent;
  Reading normaliser;
};

constexpr std::array misreadings = {
    Misreading{"covariance", Reading::root, Reading::root, Reading::root},
    Misreading{"scale", Reading::square, Reading::square, Reading::square},
    Misreading{"exponentiated", Reading::exponential, Reading::exponential, Reading::exponential},
    Misreading{"draw", Reading::square, Reading::right, Reading::right},
    Misreading{"density", Reading::right, Reading::root, Reading::root},
    Misreading{"exponent", Reading::right, Reading::root, Reading::right},
    Misreading{"normaliser", Reading::right, Reading::right, Reading::root},
};

const Fault& std_as_variance() {
  static const Fault fault = [] {
    const Fault known = named(function_faults(), "std-as-variance", "fault", &Fault::name);
    return method_fault(known.name, known.remedy);
  }();
  return fault;
}

}  // namespace

std::vector<Mutant> mutants_of(const Regulator& task, const Reinforce& rule) {
  std::vector<Mutant> mutants;
  const auto add = [&](const Fault& fault, std::string_view form = {}) -> Mutant& {
    return mutants.emplace_back(Mutant{&fault, form, task, rule});
  };
  for (const Misreading& misreading : misreadings) {
    Reinforce& faulty = add(std_as_variance(), misreading.form).rule;
    faulty.draw = misreading.draw;
    faulty.exponent = misreading.exponent;
    faulty.normaliser = misreading.normaliser;
  }
  for (const Switch& one : switches) add(one.fault).rule.*one.setting = true;
  if (task.states() == 0) return mutants;
  for (const char* name :
       {"reward-shifted", "gamma-t-dropped", "whole-episode-return", "samples-cross-paired"}) {
    const Fault& fault = fault_named(name, ~Parts{0});
    fault.vary(add(fault).rule.variation);
  }
  for (const Rational& discount : other_discounts(task.discount)) {
    add(fault_named("wrong-discount", ~Parts{0})).task.discount = discount;
  }
  return mutants;
}

Mutant mutant_named(const Regulator& task, const Reinforce& rule, std::string_view name,
                    bool convention) {
  std::vector<Mutant> mutants = mutants_of(task, rule);
  std::vector<const Fault*> faults;
  for (const Mutant& mutant : mutants) {
    if (std::ranges::count(faults, mutant.fault) == 0) faults.push_back(mutant.fault);
  }
  // That fault has more forms than a Fault can name.
  const std::string with_form = fmt::format("{}:", std_as_variance().name);
  const bool has_form = !convention && name.starts_with(with_form);
  const Fault* fault =
      has_form ? &std_as_variance() : fault_form_named(name, faults, convention).fault;
  std::erase_if(mutants, [&](const Mutant& mutant) { return mutant.fault != fault; });
  if (!has_form) return mutants.front();
  return named(mutants, name.substr(with_form.size()), "form of this fault", &Mutant::form);
}

}  // namespace rloracle::gaussian
