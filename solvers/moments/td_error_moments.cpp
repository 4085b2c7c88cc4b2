#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/learners.hpp"

namespace rloracle {

Moments td_error_moments(const Experiment& experiment) {
  const Mdp& mdp = *experiment.mdp;
  const std::size_t width = q_learning.width(mdp);
  std::vector<Rational> table = experiment.table;
  table.resize(mdp.state_count() * width);

  Moments moments;
  for (const Index pair : experiment.columns_among(mdp.pair_count())) {
    const Rational& value = table[mdp.state_of(pair) * width + mdp.action_of(pair)];
    Rational mean;
    Rational square;
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const auto add = [&](const Rational& chance, Index next_action) {
        const Reading<Rational> next = read_table<Rational>(
            mdp, q_learning, table, {outcome.next_state, next_action}, experiment.variation);
        const Rational error =
            td_error(Step<Rational>{value, mdp.reward(outcome), next.most, outcome.terminated},
                     experiment.discount, experiment.variation);
        mean += mdp.probability(outcome) * chance * error;
        square += mdp.probability(outcome) * chance * error * error;
      };
      if (mdp.is_terminal(outcome.next_state)) add(1, 0);
      for (const Index next : mdp.pairs(outcome.next_state)) {
        add(experiment.policy[next], mdp.action_of(next));
      }
    }
    moments.mean.emplace_back(mean);
    moments.variance.emplace_back(square - mean * mean);
  }
  return moments;
}

}  // namespace rloracle
