#include "rloracle/cli/learner_inputs.hpp"

#include <algorithm>

namespace rloracle::cli {

std::vector<Parameter> learner_parameters() {
  return {
      {"--per-visit", "The step size is 1/n at the nth update of an entry", Parameter::flag},
      {"--actor-step-size", "The step size of an actor's logits (default: --step-size)"},
      {"--second-initial", "Double Q-learning's initial table B, or an actor's initial logits"}};
}

std::vector<Parameter> subject_parameters_with(const std::vector<std::string>& settings) {
  std::vector<Parameter> parameters = subject_parameters();
  for (const Parameter& setting : setting_parameters()) {
    if (std::ranges::count(settings, setting.name) != 0) parameters.push_back(setting);
  }
  return parameters;
}

Experiment learner_experiment_argument(const Arguments& arguments, const Subject& subject,
                                       const Learner& learner, const Settings& given) {
  const auto refuse_unless = [&](bool applies, const std::vector<std::string>& options) {
    if (!applies) refuse_options(arguments, options, learner.name);
  };
  const bool is_actor = learner.method == rloracle::Method::actor_critic;
  refuse_unless(learner.method == rloracle::Method::n_step, {"--n"});
  refuse_unless(learner.method == rloracle::Method::traces, {"--lambda"});
  refuse_unless(learner.by_action() && !learner.reads_policy(), {"--epsilon"});
  refuse_unless(learner.reads_policy() || !(learner.by_action() || is_actor), {"--policy"});
  refuse_unless(learner.off_policy, {"--behaviour"});
  refuse_unless(is_actor, {"--actor-step-size"});
  refuse_unless(learner.has_second_table(), {"--second-initial", "--second-final",
                                             "--second-initial-out", "--second-final-out"});
  if (arguments.has("--per-visit")) refuse_options(arguments, {"--step-size"}, "--per-visit");

  Experiment experiment = learner_experiment(subject.model(), learner, given);
  experiment.step_per_visit = arguments.has("--per-visit");
  experiment.actor_step_size = positive_argument(arguments, "--actor-step-size");
  for (const std::string& name : arguments.texts("--convention")) {
    declare_convention(experiment, name, learner.parts());
  }
  return experiment;
}

}  // namespace rloracle::cli
