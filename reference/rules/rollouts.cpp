#include "rloracle/rules/rollouts.hpp"

#include <fmt/format.h>

#include "rloracle/core/elementary.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle {

std::vector<Rational> rollout_ratios(const Experiment& experiment) {
  std::vector<Rational> ratios(experiment.mdp->pair_count(), Rational(1));
  for (Index pair = 0; pair < ratios.size(); ++pair) {
    if (!experiment.policy.takes(pair)) continue;
    ratios[pair] = learnt_policy(experiment)[pair] / experiment.policy[pair];
    if (ratios[pair] == 0 && experiment.variation.has(fault::ratio_inverted)) {
      throw LimitError(fmt::format("the new policy never takes {}, so that ratio has no inverse",
                                   experiment.mdp->describe_pair(pair)));
    }
  }
  return ratios;
}

EntropyBonus entropy_bonus(const Experiment& experiment, long bits) {
  const Mdp& mdp = *experiment.mdp;
  EntropyBonus bonus{std::vector<Enclosure>(mdp.state_count()),
                     std::vector<Enclosure>(mdp.pair_count())};
  if (experiment.entropy == 0) return bonus;
  const Policy& policy = learnt_policy(experiment);
  const Enclosure weight =
      experiment.variation.has(fault::entropy_sign) ? -experiment.entropy : experiment.entropy;
  std::vector<Enclosure> terms(mdp.pair_count());  // -π log π
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!policy.takes(pair) || policy[pair] == 1) continue;
    terms[pair] = -weight * policy[pair] * logarithm(Enclosure(policy[pair]), bits);
    bonus.value[mdp.state_of(pair)] += terms[pair];
  }
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    bonus.slope[pair] = terms[pair] - bonus.value[mdp.state_of(pair)] * policy[pair];
  }
  return bonus;
}

}  // namespace rloracle
