#include "rloracle/harness/conduct.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/judge/estimators/episode_estimators.hpp"
#include "rloracle/statistics/frequency_test.hpp"

namespace rloracle {
namespace {

/// ln 10^10, for each of three tests.
constexpr double log_of_beyond_chance = 23.03;

bool is_beyond_chance(double chance, const Frequency& seen, std::size_t tests) {
  if (chance == 0 || chance == 1) return seen.trials > 0 && seen.share() != chance;
  return log_evidence_against(chance, seen) > log_of_beyond_chance + std::log(tests);
}

bool counts_steps(const Estimator& estimator) {
  return is_initial(estimator.table) || (estimator.settings & takes::rollouts) != 0;
}

Policy acting_for(const Estimator& estimator, const Experiment& experiment) {
  if (counts_steps(estimator)) return experiment.policy;
  if (std::ranges::count(table_estimators(), estimator.name, &Estimator::name) != 0) {
    throw InputError(fmt::format(
        "rows of {} are not made by running episodes; name a learner, or give the rows to check",
        estimator.name));
  }
  return acting_policy(episode_rule_of(estimator), experiment);
}

}  // namespace

Conduct::Conduct(const Estimator& estimator, const Experiment& experiment, std::size_t batch)
    : experiment_(experiment),
      name_(estimator.name),
      counts_steps_(counts_steps(estimator)),
      batch_(batch),
      group_size_((estimator.settings & takes::group_size) != 0 ? experiment.group_size : 1),
      acting_(acting_for(estimator, experiment)),
      taken_(experiment.mdp->pair_count()),
      begun_(experiment.mdp->state_count()) {
  if (batch > 1 && (estimator.settings & takes::rollouts) == 0) {
    throw InputError(fmt::format(
        "only a2c and ppo run parallel environments, not {}; leave out the batch", name_));
  }
  from_each_state_ = !counts_steps_ && begins_at_each_state(episode_rule_of(estimator));
  for (Index pair = 0; pair < taken_.size(); ++pair) chances_.push_back(to_double(acting_[pair]));
}

Index Conduct::pair_of(const Transition& step) const {
  return experiment_.mdp->find_pair(step.state, step.action).value();
}

void Conduct::require_one_row(const Run& run) const {
  if (counts_steps_ && run.log.size() != batch_ * experiment_.steps) {
    throw InputError(
        fmt::format("the learner took {} steps, but the exact mean is that after {}{}; take the "
                    "environment's number of steps, and stop there even within an episode",
                    run.log.size(), experiment_.steps,
                    batch_ > 1 ? fmt::format(" in each of {} parallel environments", batch_) : ""));
  }
  const std::size_t length = run.log.size() / batch_;
  for (std::size_t k = 0; k < batch_; ++k) {
    require_whole_episodes(std::span(run.log).subspan(k * length, length));
  }
}

void Conduct::require_whole_episodes(std::span<const Transition> log) const {
  std::vector<Index> origins;
  std::size_t age = 0;
  bool abandoned = false;
  for (std::size_t t = 0; t < log.size(); ++t) {
    const Transition& step = log[t];
    if (age++ == 0) origins.push_back(step.state);
    if (age > 1 && log[t - 1].next_state != step.state) abandoned = true;
    if (step.truncated != (age == experiment_.time_limit)) abandoned = true;
    if (step.ends()) age = 0;
  }
  if (abandoned || (!counts_steps_ && age != 0)) {
    throw InputError(
        "the learner left an episode before its end; go on until a step is terminated or "
        "truncated, and state any limit of your own as the time limit");
  }
  if (!counts_steps_) require_episodes(origins);
}

void Conduct::require_episodes(const std::vector<Index>& origins) const {
  std::map<Index, std::size_t> counts;
  for (const Index origin : origins) ++counts[origin];
  const std::size_t wanted = from_each_state_ ? experiment_.columns.size() : 1;
  if (counts.size() == wanted &&
      std::ranges::all_of(counts, [&](const auto& one) { return one.second == group_size_; })) {
    return;
  }
  throw InputError(fmt::format(
      "a row of {} is made of {} episode{} from {}, but the learner ran {} from {} state{}", name_,
      group_size_, group_size_ == 1 ? "" : "s",
      from_each_state_ ? "each state that has actions" : "one draw of the start", origins.size(),
      counts.size(), counts.size() == 1 ? "" : "s"));
}

// The logs of chance p or less number at most 1/p, so m of n runs share one with probability at
// most n^m p^(m-1) / m!. Each m has its own share of the error rate.
void Conduct::require_use_of_seed(std::span<const Run> controls) const {
  std::map<std::vector<Index>, double> counts;
  for (const Run& run : controls) {
    std::vector<Index> pairs(run.log.size());
    std::ranges::transform(run.log, pairs.begin(), [&](const auto& step) { return pair_of(step); });
    ++counts[pairs];
  }
  const double log_runs = std::log(controls.size());
  for (const auto& [pairs, alike] : counts) {
    double log_chance = 0;
    for (const Index pair : pairs) log_chance += std::log(chances_[pair]);
    const double log_bound = alike * log_runs - log_gamma(alike + 1) + (alike - 1) * log_chance;
    if (alike == 1 || log_bound + log_runs > -log_of_beyond_chance) continue;
    throw InputError(fmt::format(
        "the learner ignores its seed: {} of {} runs with different seeds took the same actions, "
        "and repeated rows prove nothing; draw the actions from the environment's policy, with a "
        "generator made from the seed",
        alike, controls.size()));
  }
}

void Conduct::require_right_draws(std::span<const Run> runs) {
  const Mdp& mdp = *experiment_.mdp;
  for (const Run& run : runs) {
    bool begins = !from_each_state_;
    for (std::size_t t = 0; t < run.log.size(); ++t) {
      const Transition& step = run.log[t];
      ++taken_[pair_of(step)];
      if (begins) ++begun_[step.state];
      begins = counts_steps_ && (step.ends() || (t + 1) % experiment_.steps == 0);
    }
  }
  const std::size_t episodes = std::reduce(begun_.begin(), begun_.end());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    std::size_t visits = 0;
    for (const Index pair : mdp.pairs(state)) visits += taken_[pair];
    for (const Index pair : mdp.pairs(state)) {
      if (!is_beyond_chance(chances_[pair], {taken_[pair], visits}, taken_.size())) continue;
      throw InputError(fmt::format(
          "the learner does not follow the policy: it took {} on {} of {} visits, where the chance "
          "is {:.4g}; act by the environment's behaviour, or have a learner that chooses its own "
          "actions replayed",
          mdp.describe_pair(pair), taken_[pair], visits, chances_[pair]));
    }
    const double chance = to_double((*experiment_.start)[state]);
    if (!is_beyond_chance(chance, {begun_[state], episodes}, begun_.size())) continue;
    throw InputError(
        fmt::format("{} of {} episodes began in state {}, where the chance is {:.4g}; let reset "
                    "choose the state",
                    begun_[state], episodes, quoted_text(mdp.states()[state]), chance));
  }
}

}  // namespace rloracle
