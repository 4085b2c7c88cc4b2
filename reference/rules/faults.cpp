#include "rloracle/rules/faults.hpp"

#include <algorithm>
#include <array>

#include "rloracle/rules/named.hpp"

namespace rloracle {
namespace {

constexpr Traits bootstrapping = trait::continuation | trait::positive_discount;
constexpr Parts streamed_bootstrap = part::bootstrap | part::episode_stream;

constexpr std::array known_faults = {
    Fault{.name = "terminal-bootstrapped",
          .parts = part::bootstrap,
          .needs = trait::termination | trait::positive_discount,
          .remedy = "On a terminated step, make the target the reward alone.",
          .exposed_by = "a terminated step into a state whose entries are not zero",
          .vary = [](Variation& v) { v.ignores_termination = true; }},
    Fault{.name = "truncation-as-termination",
          .parts = streamed_bootstrap,
          .needs = bootstrapping | trait::time_limit,
          .convention = true,
          .remedy = "Bootstrap from the next state when a time limit cuts the episode.",
          .exposed_by = "a truncated step into a state whose entries are not zero",
          .vary = [](Variation& v) { v.at_time_limit = AtTimeLimit::nowhere; }},
    Fault{.name = "bootstrap-from-reset-observation",
          .parts = streamed_bootstrap,
          .needs = bootstrapping | trait::time_limit | trait::movement,
          .remedy = "At a time limit, bootstrap from the last state, read before the reset.",
          .exposed_by = "a truncated step into a state other than the next episode's first",
          .vary = [](Variation& v) { v.at_time_limit = AtTimeLimit::reset_state; }},
    Fault{.name = "bootstrap-from-current-state",
          .parts = streamed_bootstrap,
          .needs = bootstrapping | trait::time_limit | trait::movement,
          .remedy = "At a time limit, bootstrap from the state that the step led to.",
          .exposed_by = "a truncated step that changes the state",
          .vary = [](Variation& v) { v.at_time_limit = AtTimeLimit::current_state; }},
    Fault{.name = "done-flag-off-by-one",
          .parts = streamed_bootstrap,
          .needs = bootstrapping | trait::termination,
          .remedy = "Mask each step with its own termination flag, not the previous step's.",
          .exposed_by = "a terminated step with another step after it",
          .vary = [](Variation& v) { v.uses_previous_termination = true; }},
    Fault{.name = "sarsa-target",
          .parts = part::maximum,
          .needs = bootstrapping | trait::choice,
          .remedy = "Bootstrap from the best action of the next state, not the one taken there.",
          .exposed_by = "a step followed by an action that is not greedy",
          .vary = [](Variation& v) { v.next_action_for_best = true; }},
    Fault{.name = "max-over-illegal-actions",
          .parts = part::maximum,
          .needs = bootstrapping | trait::masked_entry,
          .remedy = "Take the maximum over the actions that are available in the next state.",
          .exposed_by = "a step into a state whose largest entry is of an unavailable action",
          .vary = [](Variation& v) { v.maximises_over_all_actions = true; }},
    Fault{.name = "gamma-t-dropped",
          .parts = part::score,
          .needs = trait::continuation,
          .convention = true,
          .remedy = "Weight the term of step t by gamma^t.",
          .exposed_by = "a choice after the first step",
          .vary = [](Variation& v) { v.drops_step_discount = true; }},
    Fault{.name = "wrong-discount",
          .needs = trait::continuation,
          .remedy = "Use the discount that was declared.",
          .exposed_by = "a step that goes on in a state whose entries are not zero"},
};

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
  for (const Fault& fault : known_faults) {
    if ((fault.parts & ~parts) == 0) faults.push_back(&fault);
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
    fault.vary(forms.emplace_back(experiment).variation);
  } else {
    for (const Rational& discount : other_discounts(experiment.discount)) {
      forms.emplace_back(experiment).discount = discount;
    }
  }
  return forms;
}

}  // namespace rloracle
