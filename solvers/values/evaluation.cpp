#include "rloracle/values/evaluation.hpp"

#include "rloracle/linear/solve.hpp"
#include "rloracle/values/matrices.hpp"
#include "rloracle/values/total_reward.hpp"

namespace rloracle {

EnclosureVector state_values(const Mdp& mdp, const Policy& policy, const Rational& discount,
                             const Accuracy& accuracy) {
  if (discount == 1) require_finite_returns(mdp, policy);
  return solve_linear(state_transitions(mdp, policy, discount), state_rewards(mdp, policy),
                      accuracy);
}

EnclosureVector action_values(const Mdp& mdp, const Rational& discount, const EnclosureVector& v) {
  return apply(pair_transitions(mdp, discount), v, pair_rewards(mdp));
}

EnclosureVector start_average(const StateDistribution& start, const EnclosureVector& values) {
  MatrixBuilder row(values.size());
  for (Index state = 0; state < values.size(); ++state) {
    if (start[state].sign() != 0) row.add(state, start[state]);
  }
  row.end_row();
  return apply(std::move(row).build(), values);
}

}  // namespace rloracle
