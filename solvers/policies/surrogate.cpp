#include "rloracle/policies/surrogate.hpp"

#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/elementary.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

struct ExactEvaluation {
  Rational objective;
  std::vector<Rational> occupancy;
  std::vector<Rational> advantages;
};

ExactEvaluation evaluated_exactly(const Mdp& mdp, const Policy& policy, const Rational& discount,
                                  const StateDistribution& start) {
  const Solution solution =
      solve(mdp, {.discount = discount,
                  .policy = policy,
                  .start = start,
                  .quantities = {Quantity::objective, Quantity::occupancy, Quantity::advantage}});
  if (solution.digits) {
    throw LimitError(
        "a trust region needs values that are fractions of modest size; give a smaller model, and "
        "probabilities in place of formulas or logits");
  }
  return {solution.values.at(Quantity::objective)[0].lower,
          solution.values.at(Quantity::occupancy).midpoints(),
          solution.values.at(Quantity::advantage).midpoints()};
}

/// Over the states in which an action is taken.
std::vector<Rational> acting_shares(const Mdp& mdp, std::vector<Rational> weights) {
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) weights[state] = 0;
  }
  const Rational total = std::accumulate(weights.begin(), weights.end(), Rational());
  if (total.is_zero()) throw InputError("no action is ever taken, so there is no step to make");
  for (Rational& weight : weights) weight /= total;
  return weights;
}

std::optional<Enclosure> mean_divergence(const Mdp& mdp, std::span<const Rational> weights,
                                         const Policy& from, const Policy& to, long digits) {
  const long bits = *Accuracy::digits(digits).bits + 64;
  Enclosure sum;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Rational chance = weights[mdp.state_of(pair)] * from[pair];
    if (chance.is_zero()) continue;
    if (!to.takes(pair)) return std::nullopt;
    sum += (chance * logarithm(from[pair] / to[pair], bits)).rounded_outward(bits);
  }
  return sum;
}

}  // namespace

Surrogate expected_surrogate(const Mdp& mdp, const Policy& policy, const Rational& discount,
                             const StateDistribution& start) {
  ExactEvaluation old = evaluated_exactly(mdp, policy, discount, start);
  Surrogate result{&mdp, policy, acting_shares(mdp, old.occupancy), std::move(old.advantages)};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    result.terms[pair] *= result.state_weights[mdp.state_of(pair)] * policy[pair];
  }
  return result;
}

Surrogate batch_surrogate(const Mdp& mdp, const Policy& policy,
                          std::span<const AdvantageSample> batch) {
  if (!policy.pool().is_exact()) {
    throw InputError("a trust region needs probabilities, in place of formulas or logits");
  }
  std::vector<Rational> visits(mdp.state_count());
  std::vector<Rational> terms(mdp.pair_count());
  for (const auto& [pair, advantage] : batch) {
    if (!policy.takes(pair)) {
      throw InputError(
          fmt::format("the batch holds {}, which the policy never takes", mdp.describe_pair(pair)));
    }
    visits[mdp.state_of(pair)] += 1;
    terms[pair] += advantage;
  }
  Surrogate result{&mdp, policy, acting_shares(mdp, visits), std::move(terms)};
  for (Rational& term : result.terms) term /= batch.size();
  return result;
}

PolicyComparison compare_policies(const Mdp& mdp, const Policy& policy, const Policy& new_policy,
                                  const Rational& discount, const StateDistribution& start,
                                  long digits) {
  const ExactEvaluation old = evaluated_exactly(mdp, policy, discount, start);
  const ExactEvaluation fresh = evaluated_exactly(mdp, new_policy, discount, start);
  PolicyComparison result{old.objective, fresh.objective};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Rational term = new_policy[pair] * old.advantages[pair];
    result.advantage_sum += fresh.occupancy[mdp.state_of(pair)] * term;
    result.predicted_gain += old.occupancy[mdp.state_of(pair)] * term;
  }
  const std::vector<Rational> weights = acting_shares(mdp, old.occupancy);
  result.kl = mean_divergence(mdp, weights, policy, new_policy, digits);
  result.reversed_kl = mean_divergence(mdp, weights, new_policy, policy, digits);
  return result;
}

}  // namespace rloracle
