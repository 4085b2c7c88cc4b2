#include "rloracle/judge/estimators.hpp"

#include <algorithm>
#include <array>

#include "rloracle/rules/named.hpp"

namespace rloracle {
namespace {

Accuracy beyond_doubles(const Experiment& experiment) {
  return {100 - 2 * std::min(0L, magnitude_bits(input_size(experiment)))};
}

/// The steps that count in a discounted sum. At γ = 1, rounding is biased only along a path without
/// chance, which visits no state twice.
double horizon(const Experiment& experiment) {
  return experiment.discount == 1 ? experiment.mdp->state_count()
                                  : to_double(1 / (1 - experiment.discount));
}

double td0_memory(const Experiment& experiment) {
  return std::min(static_cast<double>(experiment.steps),
                  horizon(experiment) / to_double(experiment.step_size));
}

constexpr std::array known_estimators = {
    Estimator{"return", Shape::by_state, 0, TableUse::none,
              [](const Experiment& e) { return return_moments(e, beyond_doubles(e)); },
              return_sampler, horizon},
    Estimator{"reinforce", Shape::by_pair, part::score, TableUse::baseline,
              [](const Experiment& e) { return reinforce_moments(e, beyond_doubles(e)); },
              reinforce_sampler, horizon},
    Estimator{"td0", Shape::by_state, part::bootstrap, TableUse::initial_values, coarse_td0_moments,
              td0_sampler, td0_memory},
    Estimator{"q-learning", Shape::by_pair, part::bootstrap | part::maximum,
              TableUse::frozen_action_values, td_error_moments, td_error_sampler,
              [](const Experiment&) { return 3.0; }},
};

}  // namespace

std::vector<Index> Estimator::columns(const Experiment& experiment) const {
  const Mdp& mdp = *experiment.mdp;
  return experiment.columns_among(shape == Shape::by_pair ? mdp.pair_count() : mdp.state_count());
}

std::span<const Estimator> estimators() { return known_estimators; }

Estimator estimator_named(std::string_view name) {
  return named(known_estimators, name, "estimator", &Estimator::name);
}

Rational input_size(const Experiment& experiment) {
  return largest_magnitude(experiment.mdp->rewards().values()) +
         largest_magnitude(experiment.table);
}

std::vector<Rational> value_baseline(const Experiment& experiment) {
  const Experiment returns{experiment.mdp, experiment.policy, experiment.discount};
  std::vector<Rational> table;
  for (const Enclosure& value : return_moments(returns, beyond_doubles(returns)).mean) {
    table.push_back(value.contains(0) ? Rational(0) : value.midpoint());
  }
  return table;
}

}  // namespace rloracle
