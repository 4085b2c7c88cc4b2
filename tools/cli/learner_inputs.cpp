#include "rloracle/cli/learner_inputs.hpp"

#include <algorithm>

#include "rloracle/rules/named.hpp"

namespace rloracle::cli {
namespace {

MinibatchSettings minibatch_arguments(const Arguments& arguments) {
  const auto count = [&](const std::string& name) {
    return arguments.count(name, 1, most_logged_steps);
  };
  MinibatchSettings settings{.first_refresh = count("--first-refresh"),
                             .huber_delta = huber_delta_argument(arguments)};
  settings.batch_size = count("--batch-size").value_or(settings.batch_size);
  settings.buffer_size = count("--buffer-size").value_or(settings.buffer_size);
  settings.target_every = count("--target-every").value_or(settings.target_every);
  settings.polyak = arguments.number("--polyak", above_zero(1)).value_or(settings.polyak);
  return settings;
}

}  // namespace

std::vector<Parameter> loss_parameters() {
  return {{"--loss", "DQN's loss: squared or huber"},
          {"--delta", "The error at which the Huber loss turns linear (default: 1)"}};
}

std::optional<Rational> huber_delta_argument(const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> losses = {"squared", "huber"};
  if (named(losses, arguments.text("--loss").value_or("squared"), "loss", std::identity()) ==
      "huber") {
    return arguments.number("--delta", above_zero()).value_or(1);
  }
  refuse_options(arguments, {"--delta"}, "the squared loss");
  return std::nullopt;
}

std::vector<Parameter> learner_parameters() {
  std::vector<Parameter> parameters = {
      {"--per-visit", "The step size is 1/n at the nth update of an entry", Parameter::flag},
      {"--actor-step-size", "The step size of an actor's logits (default: --step-size)"},
      {"--second-initial", "Double Q-learning's initial table B, or an actor's initial logits"},
      {"--batch-size", "The samples in each of DQN's minibatches"},
      {"--target-every", "DQN's updates between two refreshes of its target copy"},
      {"--first-refresh", "Its updates before the first refresh, at most --target-every"},
      {"--polyak", "The share of the way that a refresh moves the copy (default: 1)"}};
  std::ranges::copy(loss_parameters(), std::back_inserter(parameters));
  return parameters;
}

std::vector<std::string> minibatch_options() {
  return {"--batch-size", "--buffer-size", "--target-every", "--first-refresh",
          "--polyak",     "--loss",        "--delta"};
}

Experiment learner_experiment_argument(const Arguments& arguments, const Subject& subject,
                                       const Learner& learner, const Settings& given) {
  const auto refuse_unless = [&](bool applies, const std::vector<std::string>& options) {
    if (!applies) refuse_options(arguments, options, learner.name);
  };
  const bool is_actor = learner.method == Method::actor_critic;
  refuse_unless(learner.method == Method::n_step, {"--n"});
  refuse_unless(learner.method == Method::traces, {"--lambda"});
  refuse_unless(learner.by_action() && !learner.reads_policy(), {"--epsilon"});
  refuse_unless(learner.reads_policy() || !(learner.by_action() || is_actor), {"--policy"});
  refuse_unless(learner.off_policy, {"--behaviour"});
  refuse_unless(is_actor, {"--actor-step-size"});
  refuse_unless(learner.has_second_table(), {"--second-initial", "--second-final",
                                             "--second-initial-out", "--second-final-out"});
  refuse_unless(learner.takes_minibatches(), minibatch_options());
  if (arguments.has("--per-visit")) refuse_options(arguments, {"--step-size"}, "--per-visit");

  Experiment experiment = learner_experiment(subject.model(), learner, given);
  experiment.step_per_visit = arguments.has("--per-visit");
  experiment.actor_step_size = arguments.number("--actor-step-size", above_zero());
  experiment.minibatches = minibatch_arguments(arguments);
  for (const std::string& name : arguments.texts("--convention")) {
    declare_convention(experiment, name, learner.parts());
  }
  return experiment;
}

}  // namespace rloracle::cli
