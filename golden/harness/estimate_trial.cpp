#include "rloracle/harness/estimate_trial.hpp"

#include "rloracle/judge/subject.hpp"
#include "rloracle/rules/rollouts.hpp"

namespace rloracle {
namespace {

/// They share a stream, so they are not judged. Parallel environments count as runs.
constexpr std::size_t control_runs = 64;
constexpr std::size_t fewest_control_runs = 4;

Experiment with_columns(Experiment experiment, const Estimator& estimator) {
  experiment.columns = usual_columns(estimator, *experiment.mdp);
  if ((estimator.settings & takes::rollouts) != 0) {
    experiment.rollouts = experiment.rollouts.value_or(1);
    experiment.steps = rollout_steps(experiment);
  }
  return experiment;
}

}  // namespace

EstimateTrial::EstimateTrial(std::shared_ptr<const Model> model, Experiment experiment,
                             const Estimator& estimator, std::size_t batch, std::uint64_t seed)
    : Trial(std::move(model), with_columns(std::move(experiment), estimator), seed),
      estimator_(estimator),
      conduct_(estimator, experiment_, batch) {
  task_ = task_of(experiment_, conduct_.acting(), by_action(estimator.table));
  output_by_action_ = {estimator.shape == Shape::by_pair};
  order(std::max(control_runs / batch, fewest_control_runs), true);
}

void EstimateTrial::judge(std::span<const Run> runs) {
  for (const Run& run : runs) conduct_.require_one_row(run);
  if (!controlled_) {
    controlled_ = true;
    conduct_.require_use_of_seed(runs);
    return order_first(runs);
  }
  conduct_.require_right_draws(runs);
  const Mdp& mdp = model_->mdp;
  std::vector<double> rows;
  for (const Run& run : runs) {
    for (const Index i : experiment_.columns) {
      rows.push_back(run.output[estimator_.shape == Shape::by_pair
                                    ? mdp.state_of(i) * mdp.actions().size() + mdp.action_of(i)
                                    : i]);
    }
  }
  judge_rows(rows, runs);
}

}  // namespace rloracle
