#include "rloracle/gradients/softmax_gradient.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/values/horizon.hpp"
#include "rloracle/values/matrices.hpp"
#include "rloracle/values/reachable_pairs.hpp"

namespace rloracle {
namespace {

/// By pair: its advantage, averaged over the visits. Empty if a visit is not proven positive.
std::optional<EnclosureVector> mean_advantages(const Mdp& mdp, const Policy& policy,
                                               const std::vector<bool>& visited,
                                               const EnclosureVector& gradient,
                                               const EnclosureVector& occupancy) {
  std::vector<Enclosure> means = gradient.enclosures();
  const std::vector<Enclosure> visits = occupancy.enclosures();
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Index state = mdp.state_of(pair);
    if (!visited[state] || !policy.takes(pair)) {
      means[pair] = 0;
    } else if (visits[state].lower > 0) {
      means[pair] = means[pair] / (visits[state] * policy[pair]);
    } else {
      return std::nullopt;
    }
  }
  return EnclosureVector(means);
}

}  // namespace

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
                                        std::size_t horizon, const Accuracy& accuracy) {
  std::vector<bool> visited(mdp.state_count());
  for (const Index pair :
       marked_indices(reachable_pairs(mdp, policy, start, discount == 0 ? 1 : horizon))) {
    visited[mdp.state_of(pair)] = true;
  }
  // It divides by occupancies however small, so it adds bits until the quotients are narrow.
  for (long extra_bits = 64;; extra_bits *= 4) {
    const Accuracy finer = accuracy.finer(extra_bits);
    const auto means = mean_advantages(
        mdp, policy, visited, softmax_gradient_within(mdp, policy, discount, start, horizon, finer),
        occupancy_within(mdp, policy, discount, start, horizon, finer));
    if (means && 2 * means->radius() <= accuracy.radius()) {
      return natural_gradient(mdp, policy, visited, shortened(*means, accuracy.finer(4)));
    }
  }
}

}  // namespace rloracle
