#include "rloracle/rules/learner_setup.hpp"

#include "rloracle/rules/named.hpp"

namespace rloracle {
namespace {

std::vector<double> pair_shares(const Mdp& mdp, const Policy& policy) {
  const std::vector<double> pool = policy.pool().doubles();
  std::vector<double> shares(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair)
    shares[pair] = pool[policy.pool_index(pair)];
  return shares;
}

}  // namespace

Parts Learner::parts() const {
  Parts parts = part::bootstrap | part::episode_stream;
  if (bootstrap == Bootstrap::best_action) parts |= part::maximum;
  if (bootstrap == Bootstrap::next_action) parts |= part::next_action;
  if (bootstrap == Bootstrap::epsilon_greedy_mean) parts |= part::expectation;
  if (method == Method::n_step) parts |= part::lookahead | part::n_steps;
  if (method == Method::traces) parts |= part::trace;
  if (method == Method::two_tables) parts |= part::two_tables;
  if (method == Method::actor_critic) parts |= part::score | part::learnt_critic;
  return off_policy ? parts | part::ratio : parts;
}

Learner learner_named(std::string_view name, bool has_policy, bool has_behaviour) {
  if (name == "expected-sarsa" && has_policy) name = "fixed-expected-sarsa";
  if (name == "td-lambda" && has_behaviour) name = "off-policy-td-lambda";
  return named(learners, name, "learner", &Learner::name);
}

LearnerSetup::LearnerSetup(const Experiment& experiment, const Learner& chosen)
    : mdp(experiment.mdp),
      learner(chosen),
      variation(experiment.variation),
      discount(to_double(experiment.discount)),
      step_size(to_double(experiment.step_size)),
      actor_step_size(to_double(experiment.actor_step_size.value_or(experiment.step_size))),
      step_per_visit(experiment.step_per_visit),
      lookahead(experiment.lookahead),
      lambda(to_double(experiment.lambda)),
      exploration(to_double(experiment.exploration)) {
  if (step_per_visit && (learner.parts() & (part::trace | part::score)) != 0) {
    throw InputError(fmt::format("{} has no step size of 1/n; give a constant one", learner.name));
  }
  if (learner.reads_policy()) policy = pair_shares(*mdp, experiment.policy);
  if (learner.off_policy) {
    behaviour = pair_shares(*mdp, experiment.behaviour.value_or(Policy::uniform(*mdp)));
  }
}

std::vector<Timing> LearnerSetup::timings() const {
  if (learner.method == Method::n_step) return {{}, {true, false}, {false, true}, {true, true}};
  if (learner.method == Method::traces && learner.by_action()) return {{}, {true, false}};
  return {Timing{}};
}

}  // namespace rloracle
