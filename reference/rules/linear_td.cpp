#include "rloracle/rules/linear_td.hpp"

namespace rloracle {

Experiment LinearExperiment::acting() const {
  Experiment followed = run;
  followed.policy = run.behaviour.value_or(run.policy);
  return followed;
}

std::vector<const Fault*> linear_td_faults() {
  std::vector<const Fault*> faults = faults_of(part::bootstrap | part::episode_stream |
                                               part::trace | part::ratio | part::semi_gradient);
  // A row has no step in which the environment resets itself.
  std::erase(faults, &fault::autoreset_dummy_step);
  return faults;
}

LinearTdRule::LinearTdRule(const Experiment& experiment)
    : variation_(experiment.variation),
      discount_(to_double(experiment.discount)),
      decay_(to_double(experiment.discount * experiment.lambda)),
      ratios_(experiment.mdp->pair_count(), 1) {
  for (Index pair = 0; experiment.behaviour && pair < ratios_.size(); ++pair) {
    const Rational& target = experiment.policy[pair];
    const Rational& behaviour = (*experiment.behaviour)[pair];
    ratios_[pair] = target == 0 || behaviour == 0           ? 0
                    : variation_.has(fault::ratio_inverted) ? to_double(behaviour / target)
                                                            : to_double(target / behaviour);
  }
}

}  // namespace rloracle
