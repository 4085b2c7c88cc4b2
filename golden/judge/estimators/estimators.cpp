#include "rloracle/judge/estimators/estimators.hpp"

#include <algorithm>

#include "rloracle/rules/named.hpp"

namespace rloracle {

Accuracy beyond_doubles(const Experiment& experiment) {
  return {100 - 2 * std::min(0L, magnitude_bits(input_size(experiment)))};
}

double effective_horizon(const Experiment& experiment) {
  return experiment.discount == 1 ? experiment.mdp->state_count()
                                  : to_double(1 / (1 - experiment.discount));
}

std::vector<Index> Estimator::columns(const Experiment& experiment) const {
  const Mdp& mdp = *experiment.mdp;
  return experiment.columns_among(shape == Shape::by_pair ? mdp.pair_count() : mdp.state_count());
}

std::span<const Estimator> estimators() {
  static const std::vector<Estimator> all = [] {
    std::vector<Estimator> joined;
    for (const auto family : {episode_estimators(), table_estimators(), rollout_estimators()}) {
      joined.insert(joined.end(), family.begin(), family.end());
    }
    return joined;
  }();
  return all;
}

Estimator estimator_named(std::string_view name) {
  return named(estimators(), name, "estimator", &Estimator::name);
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
