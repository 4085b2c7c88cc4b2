// The updates of A2C and PPO over the first rollouts of a fresh run.

#include <array>

#include "rloracle/judge/estimators/estimators.hpp"
#include "rloracle/rollouts/rollout_moments.hpp"
#include "rloracle/rules/rollouts.hpp"
#include "rloracle/sampling/rollout_sampler.hpp"

namespace rloracle {
namespace {

/// A probe's new policy is for PPO alone.
template <bool Clips>
Experiment as_learnt(Experiment experiment) {
  if (!Clips) experiment.new_policy.reset();
  return experiment;
}

/// An advantage sums so many TD errors, each of which reads two values.
double cancelling_rollout_terms(const Experiment& e) {
  const auto steps = static_cast<double>(std::min(e.lookahead, e.time_limit.value_or(e.lookahead)));
  const Rational fade = e.discount * e.lambda;
  return 2 * (fade == 1 ? steps : std::min(steps, to_double(1 / (1 - fade))));
}

template <bool Clips>
constexpr Estimator rollout_estimator(std::string_view name) {
  return {.name = name,
          .shape = Shape::by_pair,
          .parts = part::bootstrap | part::episode_stream | part::lookahead |
                   part::weighted_scores | part::entropy_bonus |
                   (Clips ? part::ratio | part::clip : 0),
          .table = TableUse::frozen_values,
          .moments = [](const Experiment& e) { return rollout_moments(as_learnt<Clips>(e)); },
          .sampler = [](const Experiment& e) { return rollout_sampler(as_learnt<Clips>(e)); },
          .roundings = [](const Experiment& e) { return static_cast<double>(rollout_steps(e)); },
          .settings = takes::n | takes::lambda | takes::rollouts | (Clips ? takes::clip : 0),
          .probe = "probe-rollouts",
          .cancelling_terms = cancelling_rollout_terms};
}

constexpr std::array known_rollout_estimators = {rollout_estimator<false>("a2c"),
                                                 rollout_estimator<true>("ppo")};

}  // namespace

std::span<const Estimator> rollout_estimators() { return known_rollout_estimators; }

}  // namespace rloracle
