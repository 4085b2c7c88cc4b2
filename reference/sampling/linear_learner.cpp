#include "rloracle/sampling/linear_learner.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "rloracle/sampling/simulator.hpp"

namespace rloracle {
namespace {

class LinearLearner {
 public:
  explicit LinearLearner(const LinearExperiment& experiment)
      : experiment_(experiment),
        rule_(experiment.run),
        simulator_(simulator_for(experiment.acting())) {}

  /// Adds `scale` δz to `sum` at each step. To learn, let `sum` be the weights that are read.
  void run(RandomStream& random, std::span<const double> weights, double scale,
           std::span<double> sum) const {
    const auto value_of = [&](Index state) {
      const std::span<const double> x = experiment_.features_of(state);
      return std::inner_product(x.begin(), x.end(), weights.begin(), 0.0);
    };
    std::vector<double> trace(weights.size());
    Experience now{.resumed = {simulator_.draw_start(random)}};
    std::size_t clock = 0;
    for (std::size_t t = 0; t < experiment_.run.steps; ++t) {
      const Simulator::Move& move = simulator_.draw(simulator_.arcs(now.resumed.state), random);
      now = {.from = now.resumed,
             .reward = move.reward,
             .next = {move.next_state},
             .terminated = move.terminated,
             .truncated = ++clock == experiment_.run.time_limit,
             .follows_termination = now.terminated};
      now.resumed = now.ends() ? Choice{simulator_.draw_start(random)} : now.next;
      if (now.ends()) clock = 0;

      const TraceStep step = rule_.step(now, move.pair, value_of);
      const std::span<const double> x = experiment_.features_of(now.from.state);
      const std::span<const double> onward = experiment_.features_of(step.target_state);
      for (std::size_t j = 0; j < trace.size(); ++j) {
        trace[j] = step.carried * trace[j] + step.fresh * (x[j] - step.target_slope * onward[j]);
        sum[j] += scale * step.error * trace[j];
        trace[j] *= step.decay;
      }
    }
  }

  [[nodiscard]] const LinearExperiment& experiment() const { return experiment_; }

 private:
  static Simulator simulator_for(const Experiment& acting) {
    const StateDistribution restart = restart_distribution(acting);
    return {chain_from(acting, support(restart)), restart};
  }

  LinearExperiment experiment_;
  LinearTdRule rule_;
  Simulator simulator_;
};

}  // namespace

Sampler linear_update_sampler(const LinearExperiment& experiment) {
  return [learner = std::make_shared<const LinearLearner>(experiment),
          scale = 1 / static_cast<double>(experiment.run.steps)](RandomStream& random,
                                                                 std::span<double> row) {
    std::ranges::fill(row, 0);
    learner->run(random, learner->experiment().weights, scale, row);
  };
}

Sampler linear_weight_sampler(const LinearExperiment& experiment) {
  return [learner = std::make_shared<const LinearLearner>(experiment),
          step_size = to_double(experiment.run.step_size)](RandomStream& random,
                                                           std::span<double> row) {
    std::ranges::copy(learner->experiment().weights, row.begin());
    learner->run(random, row, step_size, row);
  };
}

}  // namespace rloracle
