// Learners' final tables, and their TD errors at a frozen table.

#include <algorithm>
#include <array>

#include "rloracle/judge/estimators.hpp"

namespace rloracle {
namespace {

double td0_memory(const Experiment& experiment) {
  return std::min(static_cast<double>(experiment.steps),
                  effective_horizon(experiment) / to_double(experiment.step_size));
}

constexpr std::array known_table_estimators = {
    Estimator{"td0", Shape::by_state, part::bootstrap, TableUse::initial_values, coarse_td0_moments,
              td0_sampler, td0_memory, takes::step_size | takes::steps, "probe-tables"},
    Estimator{"q-learning", Shape::by_pair, part::bootstrap | part::maximum,
              TableUse::frozen_action_values, td_error_moments, td_error_sampler,
              [](const Experiment&) { return 3.0; }, 0, "probe-tables"},
};

}  // namespace

std::span<const Estimator> table_estimators() { return known_table_estimators; }

}  // namespace rloracle
