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
  if (takes_minibatches()) parts |= part::minibatch | part::semi_gradient | part::weighted_scores;
  if (method == Method::double_minibatches) parts |= part::two_tables;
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
      exploration(to_double(experiment.exploration)),
      minibatches(experiment.minibatches),
      polyak(to_double(minibatches.polyak)),
      delta(to_double(minibatches.huber_delta.value_or(1))) {
  timing.first_refresh = minibatches.first_refresh.value_or(minibatches.target_every);
  if (minibatches.batch_size == 0 || minibatches.buffer_size == 0 || timing.first_refresh == 0 ||
      timing.first_refresh > minibatches.target_every) {
    throw InputError(
        "the sizes of the batch and the buffer must be positive, and --first-refresh from 1 to "
        "--target-every");
  }
  if (step_per_visit && (learner.parts() & (part::trace | part::score | part::minibatch)) != 0) {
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
  std::vector<Timing> all = {timing};
  if (learner.takes_minibatches() && !minibatches.first_refresh) {
    all[0].first_refresh = minibatches.target_every;
    for (std::size_t first = 1; first < minibatches.target_every; ++first) {
      all.push_back({.first_refresh = first});
    }
  }
  return all;
}

}  // namespace rloracle
