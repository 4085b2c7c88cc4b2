#include "rloracle/harness/task.hpp"

#include "rloracle/judge/subject.hpp"
#include "rloracle/rules/rollouts.hpp"

namespace rloracle {

Task task_of(const Experiment& experiment, const Policy& acting, bool initial_by_action) {
  const Mdp& mdp = *experiment.mdp;
  const std::size_t first_size =
      std::size_t{mdp.state_count()} * (initial_by_action ? mdp.actions().size() : 1);
  Task task{.gamma = to_double(experiment.discount),
            .step_size = to_double(experiment.step_size),
            .actor_step_size = to_double(experiment.actor_step_size.value_or(experiment.step_size)),
            .epsilon = to_double(experiment.exploration),
            .lambda = to_double(experiment.lambda),
            .steps = experiment.steps,
            .n = experiment.lookahead,
            .group_size = experiment.group_size,
            .rollouts = experiment.rollouts.value_or(1),
            .entropy = to_double(experiment.entropy),
            .clip = to_double(experiment.clip),
            .initial_by_action = initial_by_action,
            .policy = action_chances(mdp, experiment.policy),
            .behaviour = action_chances(mdp, acting),
            .new_policy = action_chances(mdp, learnt_policy(experiment))};
  for (std::size_t i = 0; i < std::max(first_size, experiment.table.size()); ++i) {
    (i < first_size ? task.initial : task.second_initial).push_back(to_double(experiment.entry(i)));
  }
  return task;
}

}  // namespace rloracle
