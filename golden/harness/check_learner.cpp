#include "rloracle/harness/check_learner.hpp"

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/judge/subject.hpp"

namespace rloracle {
namespace {

std::shared_ptr<const Model> model_or_probe(const LearnerOptions& options, std::string_view probe) {
  Model model = options.model ? *options.model : load_case(probe);
  if (options.gamma) model.discount = options.gamma;
  return std::make_shared<const Model>(std::move(model));
}

Experiment with_conventions(Experiment experiment, const LearnerOptions& options, Parts parts) {
  for (const std::string& name : options.conventions) declare_convention(experiment, name, parts);
  return experiment;
}

std::unique_ptr<Trial> trial_of(const LearnerOptions& options) {
  if (options.learner.empty() == options.estimator.empty()) {
    throw InputError(
        "give either a learner, to replay its updates, or an estimator, to test means");
  }
  if (options.budget == 0U) throw InputError("the budget is 0; allow at least one run");
  const Settings& given = options.settings;
  if (options.estimator.empty()) {
    const Learner learner =
        learner_named(options.learner, given.policy.has_value(), given.behaviour.has_value());
    const auto model = model_or_probe(options, learner.probe);
    Experiment experiment = learner_experiment(*model, learner, given);
    experiment.step_per_visit = options.per_visit;
    return replay_trial(model, with_conventions(experiment, options, learner.parts()), learner,
                        options.precision, !given.steps, {options.budget, options.seed});
  }
  if (options.per_visit) throw InputError("steps of 1/n have no exact mean; name a learner");
  const Estimator estimator = estimator_named(options.estimator);
  const auto model = model_or_probe(options, estimator.probe);
  return mean_trial(
      model,
      with_conventions(experiment_of(*model, estimator.table, given), options, estimator.parts),
      estimator,
      {.tolerance = options.tolerance ? options.tolerance : probe_tolerance(*model, estimator),
       .rates = options.rates},
      {options.budget, options.seed});
}

}  // namespace

LearnerReport check_learner(const LearnerFunction& function, const LearnerOptions& options) {
  const std::unique_ptr<Trial> trial = trial_of(options);
  Env fresh(trial->model(), trial->env_options());
  fresh.task = trial->task();
  while (!trial->orders().empty()) {
    std::vector<Run> runs;
    for (const RunOrder& order : trial->orders()) {
      Env env = fresh;
      env.seed(options.seed, order.stream);
      env.task.steps = order.steps;
      runs.push_back({function(env, order.seed), env.take_log()});
    }
    trial->add(runs);
  }
  return trial->report();
}

}  // namespace rloracle
