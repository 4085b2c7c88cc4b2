// Estimators that are made from whole episodes.

#include "rloracle/judge/estimators/episode_estimators.hpp"

#include <algorithm>
#include <array>

#include "rloracle/moments/episode_moments.hpp"
#include "rloracle/rules/named.hpp"
#include "rloracle/sampling/episode_samplers.hpp"

namespace rloracle {
namespace {

struct EpisodeEstimator {
  EpisodeRule rule;
  Estimator estimator;
};

double episode_roundings(const Experiment& experiment) {
  return std::max(
      effective_horizon(experiment),
      experiment.discount == 1 ? static_cast<double>(experiment.time_limit.value_or(0)) : 0);
}

/// Each step adds a target less a value, or less a baseline, and that target sums later steps.
template <EpisodeRule Rule>
double cancelling_episode_terms(const Experiment& e) {
  const double steps = e.time_limit ? static_cast<double>(*e.time_limit)
                                    : std::max<double>(effective_horizon(e), e.mdp->state_count());
  const auto reach = [&](const Rational& fade) {
    return fade == 1 ? steps : std::min(steps, to_double(1 / (1 - fade)));
  };
  if (Rule == EpisodeRule::actor_critic) return steps;
  if (Rule == EpisodeRule::n_step) return steps * std::min(steps, static_cast<double>(e.lookahead));
  if (Rule == EpisodeRule::lambda_return) return steps * reach(e.discount * e.lambda);
  return (is_gradient(Rule) ? steps : 1) * reach(e.discount);
}

template <EpisodeRule Rule>
constexpr EpisodeEstimator declared(std::string_view name, Parts parts,
                                    TableUse table = TableUse::none, unsigned settings = 0) {
  return {Rule,
          {name, is_gradient(Rule) ? Shape::by_pair : Shape::by_state, parts, table,
           [](const Experiment& e) { return episode_moments(Rule, e, beyond_doubles(e)); },
           [](const Experiment& e) { return episode_sampler(Rule, e); }, episode_roundings,
           settings, table == TableUse::frozen_values ? "probe-targets" : "probe-episodes",
           cancelling_episode_terms<Rule>}};
}

constexpr Parts streamed_return = part::lookahead | part::episode_stream;
constexpr Parts step_scores = part::score | part::weighted_scores;
constexpr Parts group_scores = part::lookahead | part::group | part::weighted_scores;
constexpr unsigned off_policy_settings = takes::behaviour | takes::group_size;

constexpr std::array declared_episode_estimators = {
    declared<EpisodeRule::plain_return>("return", streamed_return),
    declared<EpisodeRule::first_visit>("first-visit", streamed_return | part::visits),
    declared<EpisodeRule::every_visit>("every-visit", part::lookahead),
    declared<EpisodeRule::ordinary_is>("ordinary-is", part::lookahead | part::ratio, TableUse::none,
                                       off_policy_settings),
    declared<EpisodeRule::weighted_is>("weighted-is", part::lookahead | part::ratio, TableUse::none,
                                       off_policy_settings),
    declared<EpisodeRule::n_step>("n-step-return",
                                  streamed_return | part::bootstrap | part::n_steps,
                                  TableUse::frozen_values, takes::n),
    declared<EpisodeRule::lambda_return>("lambda-return", streamed_return | part::bootstrap,
                                         TableUse::frozen_values, takes::lambda),
    declared<EpisodeRule::reinforce>("reinforce", streamed_return | step_scores,
                                     TableUse::baseline),
    declared<EpisodeRule::leave_one_out>("leave-one-out", group_scores, TableUse::none,
                                         takes::group_size),
    declared<EpisodeRule::group_mean>("group-mean", group_scores, TableUse::none,
                                      takes::group_size),
    declared<EpisodeRule::actor_critic>("actor-critic",
                                        part::bootstrap | part::episode_stream | step_scores,
                                        TableUse::frozen_values),
};

constexpr auto known_episode_estimators = [] {
  std::array<Estimator, declared_episode_estimators.size()> all{};
  std::ranges::transform(declared_episode_estimators, all.begin(), &EpisodeEstimator::estimator);
  return all;
}();

}  // namespace

std::span<const Estimator> episode_estimators() { return known_episode_estimators; }

EpisodeRule episode_rule_of(const Estimator& estimator) {
  return named(declared_episode_estimators, estimator.name, "estimator made from whole episodes",
               [](const EpisodeEstimator& known) { return known.estimator.name; })
      .rule;
}

}  // namespace rloracle
