#include "rloracle/rules/episode_rules.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

namespace rloracle {

std::vector<Index> episode_columns(EpisodeRule rule, const Experiment& experiment) {
  const Mdp& mdp = *experiment.mdp;
  return experiment.columns_among(is_gradient(rule) ? mdp.pair_count() : mdp.state_count());
}

std::size_t episodes_per_estimate(EpisodeRule rule, const Experiment& experiment) {
  return is_off_policy(rule) || compares_group(rule) ? experiment.group_size : 1;
}

std::vector<Index> episode_origins(EpisodeRule rule, const Experiment& experiment) {
  return begins_at_each_state(rule) ? episode_columns(rule, experiment)
                                    : support(experiment.required_start());
}

Policy acting_policy(EpisodeRule rule, const Experiment& experiment) {
  if (!is_off_policy(rule)) return experiment.policy;
  const Mdp& mdp = *experiment.mdp;
  Policy behaviour = experiment.behaviour.value_or(Policy::uniform(mdp));
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (experiment.policy.takes(pair) && !behaviour.takes(pair)) {
      throw DomainError(
          fmt::format("the target policy takes {}, and the behaviour never does; give a "
                      "--behaviour that covers "
                      "the target",
                      mdp.describe_pair(pair)));
    }
  }
  return behaviour;
}

std::vector<Rational> importance_ratios(const Experiment& experiment) {
  const Policy behaviour = acting_policy(EpisodeRule::ordinary_is, experiment);
  std::vector<Rational> ratios(experiment.mdp->pair_count());
  for (Index pair = 0; pair < ratios.size(); ++pair) {
    if (!behaviour.takes(pair)) continue;
    ratios[pair] = experiment.policy[pair] / behaviour[pair];
    if (!experiment.variation.has(fault::ratio_inverted)) continue;
    if (ratios[pair] == 0) {
      throw LimitError(
          fmt::format("the inverted ratio of {} is infinite; use a target policy that "
                      "takes every action of the behaviour",
                      experiment.mdp->describe_pair(pair)));
    }
    ratios[pair] = 1 / ratios[pair];
  }
  return ratios;
}

Rational fading(EpisodeRule rule, const Experiment& experiment) {
  const Variation& variation = experiment.variation;
  if (rule == EpisodeRule::plain_return) return experiment.discount;
  const bool weights_steps = rule == EpisodeRule::reinforce || rule == EpisodeRule::actor_critic;
  if (!weights_steps || variation.has(fault::whole_episode_return, fault::samples_cross_paired,
                                      fault::done_flag_off_by_one)) {
    return 1;
  }
  return step_weight(experiment.discount, variation);
}

bool reads_later_episodes(const Variation& variation) {
  return variation.has(fault::return_crosses_episode, fault::done_flag_off_by_one,
                       fault::bootstrap_from_reset_observation);
}

Chain played_chain(EpisodeRule rule, const Experiment& experiment) {
  const Variation& variation = experiment.variation;
  std::vector<Index> origins = episode_origins(rule, experiment);
  const bool must_end = !experiment.time_limit && fading(rule, experiment) == 1;
  const bool is_plain = variation.without(fault::gamma_t_dropped).empty();
  if ((rule == EpisodeRule::plain_return || rule == EpisodeRule::reinforce) && is_plain) {
    return episode_chain(experiment, origins, must_end);
  }

  if (reads_later_episodes(variation)) {
    if (!experiment.start) throw DomainError("the next episode needs a start; give --start");
    for (const Index state : support(*experiment.start)) origins.push_back(state);
  }
  Chain chain = chain_from({experiment.mdp, acting_policy(rule, experiment)}, origins);
  const std::vector<Index> endless = must_end ? endless_states(chain) : std::vector<Index>();
  if (!endless.empty()) {
    throw DomainError(fmt::format(
        "episodes that reach {} never end, and this estimator needs whole episodes; give "
        "--time-limit, or a policy that ends",
        name_some(experiment.mdp->states(), endless)));
  }
  return chain;
}

}  // namespace rloracle
