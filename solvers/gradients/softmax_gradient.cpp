#include "rloracle/gradients/softmax_gradient.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/values/horizon.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {

EnclosureVector softmax_gradient(const Mdp& mdp, const Policy& policy,
                                 const EnclosureVector& occupancy,
                                 const EnclosureVector& advantages) {
  return apply(policy_matrix(mdp, policy).transposed(), occupancy) * advantages;
}

EnclosureVector natural_gradient(const Mdp& mdp, const Policy& policy,
                                 const std::vector<bool>& visited,
                                 const EnclosureVector& advantages) {
  MatrixBuilder plain_mean(mdp.pair_count());
  std::vector<Index> kept(mdp.pair_count(), no_index);
  for (Index state = 0; state < mdp.state_count(); ++state) {
    const auto is_taken = [&](Index pair) { return policy.takes(pair); };
    const auto taken = std::ranges::count_if(mdp.pairs(state), is_taken);
    for (const Index pair : mdp.pairs(state)) {
      if (!visited[state] || taken < 2 || !is_taken(pair)) continue;
      plain_mean.add(pair, 1, taken);
      kept[pair] = pair;
    }
    plain_mean.end_row();
  }
  const EnclosureVector means = apply(std::move(plain_mean).build(), advantages);
  return gather(advantages - spread_to_pairs(mdp, means), kept);
}

EnclosureVector softmax_gradient_within(const Mdp& mdp, const Policy& policy,
                                        const Rational& discount, const StateDistribution& start,
                                        std::size_t horizon, const Accuracy& accuracy) {
  constexpr std::size_t most_stored = 50'000'000;
  if (horizon > most_stored / (mdp.state_count() + 20)) {
    throw LimitError(
        fmt::format("a gradient with a horizon keeps the values of every step, and "
                    "steps times states is limited to {}",
                    most_stored));
  }
  // Every step's values are kept, and the products have twice their length.
  Accuracy of_step = accuracy.finer(bit_length(Integer(horizon)));
  of_step.size_limit /= std::max(1.0, static_cast<double>(horizon) / 16);
  std::vector<EnclosureVector> values;
  EnclosureVector v = values_within(mdp, policy, discount, horizon, of_step,
                                    [&](const EnclosureVector& x) { values.push_back(x); });

  const SparseMatrix transitions = pair_transitions(mdp, discount);
  const EnclosureVector rewards = pair_rewards(mdp);
  EnclosureVector sum(mdp.pair_count());
  (void)occupancy_within(mdp, policy, discount, start, horizon, of_step, [&](const auto& visits) {
    const EnclosureVector advantages =
        apply(transitions, values.back(), rewards) - spread_to_pairs(mdp, v);
    sum = shortened(sum + spread_to_pairs(mdp, visits) * advantages, of_step);
    v = std::move(values.back());
    values.pop_back();
  });
  const std::vector<Rational> ones(mdp.state_count(), 1);
  return softmax_gradient(mdp, policy, over_one_denominator(ones), sum);
}

EnclosureVector natural_gradient_within(const Mdp& mdp, const Policy& policy,
                                        const Rational& discount, const StateDistribution& start,
                                        std::size_t horizon, double size_limit) {
  const Accuracy exact{.size_limit = size_limit};
  std::vector<Rational> mean_advantages =
      softmax_gradient_within(mdp, policy, discount, start, horizon, exact).midpoints();
  const std::vector<Rational> visits =
      occupancy_within(mdp, policy, discount, start, horizon, exact).midpoints();
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    Rational& entry = mean_advantages[pair];
    if (entry != 0) entry /= visits[mdp.state_of(pair)] * policy[pair];
  }
  return natural_gradient(mdp, policy, std::vector<bool>(mdp.state_count(), true),
                          EnclosureVector(mean_advantages));
}

}  // namespace rloracle
