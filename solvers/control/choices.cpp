#include "rloracle/control/choices.hpp"

#include <algorithm>

#include "rloracle/linear/solve.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle::control {

std::vector<Index> Choices::owners() const {
  std::vector<Index> owner(first_row.back());
  for (Index state = 0; state < state_count(); ++state) {
    for (const Index row : rows(state)) owner[row] = state;
  }
  return owner;
}

DecisionProblem DecisionProblem::of(const Mdp& mdp, const Rational& discount) {
  Choices choices{{0}, std::vector<bool>(mdp.pair_count(), discount < 1)};
  for (Index state = 0; state < mdp.state_count(); ++state) {
    choices.first_row.push_back(*mdp.pairs(state).end());
  }
  if (discount == 1) {
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      choices.may_end[pair] = std::ranges::any_of(mdp.outcomes(pair), &Outcome::terminated);
    }
  }
  return {std::move(choices), pair_transitions(mdp, discount), pair_rewards(mdp)};
}

EnclosureVector DecisionProblem::evaluate(const std::vector<Index>& chosen,
                                          const Accuracy& accuracy) const {
  return solve_linear(transitions.select(chosen), gather(rewards, chosen), accuracy);
}

std::vector<Index> best_rows(const Choices& choices, const EnclosureVector& q) {
  ExceedsBy exceeds(q, 0);
  std::vector<Index> best(choices.state_count(), no_index);
  for (Index state = 0; state < choices.state_count(); ++state) {
    for (const Index row : choices.rows(state)) {
      if (best[state] == no_index || exceeds(row, best[state])) best[state] = row;
    }
  }
  return best;
}

std::vector<bool> rows_near_best(const Choices& choices, const EnclosureVector& q,
                                 const std::vector<Index>& best, const Rational& margin) {
  ExceedsBy exceeds(q, margin);
  std::vector<bool> near(q.size());
  for (Index state = 0; state < choices.state_count(); ++state) {
    for (const Index row : choices.rows(state)) {
      near[row] = row == best[state] || !exceeds(best[state], row);
    }
  }
  return near;
}

}  // namespace rloracle::control
