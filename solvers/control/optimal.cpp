#include "rloracle/control/optimal.hpp"

#include "rloracle/control/optimise.hpp"
#include "rloracle/control/undiscounted.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {

Optimum optimal_values(const Mdp& mdp, const Rational& discount, const Accuracy& accuracy) {
  if (discount == 1) return control::optimal_total_reward(mdp, accuracy);
  const auto problem = control::DecisionProblem::of(mdp, discount);
  control::Estimate estimate(problem);
  const Rational steps = 1 / (1 - discount);
  if (accuracy.is_exact()) {
    control::make_exact(problem, estimate, accuracy.size_limit);
  } else {
    control::refine(problem, estimate, *accuracy.bits + bit_length(round_up(steps * 65 / 64)));
  }
  // The backups of both v* and the greedy policy contract by γ, and agree at the estimate.
  const Rational error = estimate.residual * steps;
  std::vector<bool> optimal =
      control::rows_near_best(problem.choices, estimate.q, estimate.best, 2 * error);
  return {widened_where_acting(mdp, std::move(estimate.v), error),
          {std::move(optimal), std::move(estimate.best), 2 * error}};
}

}  // namespace rloracle
