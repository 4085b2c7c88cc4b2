// Learners' final tables, and their TD errors at a frozen table.

#include <algorithm>
#include <array>

#include "rloracle/judge/estimators/estimators.hpp"
#include "rloracle/sampling/table_samplers.hpp"

namespace rloracle {
namespace {

constexpr Parts one_step_parts = part::bootstrap | part::episode_stream;
constexpr std::string_view table_probe = "probe-tables";

/// The updates whose rounding errors an entry still holds.
double table_memory(const Experiment& experiment) {
  const auto steps = static_cast<double>(experiment.steps);
  if (experiment.discount == 1) return steps;
  return std::min(steps, effective_horizon(experiment) / to_double(experiment.step_size));
}

template <Bootstrap Reads>
constexpr Estimator final_table(std::string_view name, Parts parts = 0) {
  const bool by_state = Reads == Bootstrap::state_value;
  return {.name = name,
          .shape = by_state ? Shape::by_state : Shape::by_pair,
          .parts = one_step_parts | parts,
          .table = by_state ? TableUse::initial_values : TableUse::initial_action_values,
          .moments = [](const Experiment& e) { return coarse_table_moments(e, Reads); },
          .sampler = [](const Experiment& e) { return table_sampler(e, Reads); },
          .roundings = table_memory,
          .settings = takes::step_size | takes::steps,
          .probe = table_probe};
}

template <Bootstrap Reads, bool TwoTables = false>
constexpr Estimator frozen_error(std::string_view name, Parts parts) {
  return {.name = name,
          .shape = Shape::by_pair,
          .parts = one_step_parts | parts,
          .table = TwoTables ? TableUse::two_frozen_tables : TableUse::frozen_action_values,
          .moments = [](const Experiment& e) { return td_error_moments(e, Reads, TwoTables); },
          .sampler = [](const Experiment& e) { return td_error_sampler(e, Reads, TwoTables); },
          .roundings = [](const Experiment& e) { return 3.0 + e.mdp->actions().size(); },
          .settings = takes::epsilon,
          .probe = table_probe};
}

constexpr std::array known_table_estimators = {
    final_table<Bootstrap::state_value>("td0"),
    final_table<Bootstrap::next_action>("sarsa", part::next_action),
    final_table<Bootstrap::policy_mean>("expected-sarsa"),
    frozen_error<Bootstrap::best_action>("q-learning-error", part::maximum),
    frozen_error<Bootstrap::next_action>("sarsa-error", part::next_action | part::expectation),
    frozen_error<Bootstrap::epsilon_greedy_mean>("expected-sarsa-error", part::expectation),
    frozen_error<Bootstrap::best_action, true>("double-q-error", part::maximum | part::two_tables),
};

}  // namespace

std::span<const Estimator> table_estimators() { return known_table_estimators; }

}  // namespace rloracle
