// Faults of learners that update a table step by step.

#include <array>

#include "rloracle/rules/faults.hpp"

namespace rloracle {
namespace {

constexpr Traits bootstrapping = trait::continuation | trait::positive_discount;
constexpr Parts streamed_bootstrap = part::bootstrap | part::episode_stream;

constexpr std::array known_learner_faults = {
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
};

}  // namespace

std::span<const Fault> learner_faults() { return known_learner_faults; }

}  // namespace rloracle
