#include "rloracle/rules/episode_list.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

/// The episodes from `origin`, or else some count above most_listed.
double count_episodes(const Chain& chain, Index origin, std::size_t time_limit) {
  if (chain[origin].empty()) return 1;
  double ended = 0;
  std::map<Index, double> running = {{origin, 1}};
  for (std::size_t length = 1; !running.empty(); ++length) {
    double open = 0;
    for (const auto& [state, paths] : std::exchange(running, {})) {
      for (const Arc& arc : chain[state]) {
        const bool ends = arc.terminated || length == time_limit;
        (ends ? ended : open) += paths;
        if (!ends) running[arc.next_state] += paths;
      }
    }
    if (ended + open > most_listed) return ended + open;
    if (open > 0 && length == most_listed_steps) {
      throw LimitError(
          fmt::format("this needs a list of every episode, and some outlast {} steps; give a small "
                      "--time-limit",
                      most_listed_steps));
    }
  }
  return ended;
}

}  // namespace

EpisodeList::EpisodeList(EpisodeRule rule, const Experiment& experiment, Order order) {
  const std::vector<Index> origins = episode_origins(rule, experiment);
  const Chain chain = chain_from({experiment.mdp, acting_policy(rule, experiment)}, origins);
  const std::size_t time_limit = experiment.time_limit.value_or(0);
  const std::size_t size = episodes_per_estimate(rule, experiment);
  if (size > most_listed_group) {
    throw LimitError(fmt::format(
        "this needs a list of every group, and a listed group has at most {} episodes; give a "
        "smaller --group-size",
        most_listed_group));
  }
  double listed = 0;
  for (const Index origin : origins) {
    const double count = count_episodes(chain, origin, time_limit);
    double groups = 1;
    for (std::size_t i = 0; i < size; ++i) {
      const auto earlier = static_cast<double>(order == ordered ? 0 : i);
      groups = groups * (count + earlier) / (earlier + 1);
    }
    listed += groups;
    if (listed > most_listed) {
      throw LimitError(fmt::format(
          "this needs a list of every {}, and there are more than {}; give a small --time-limit{}, "
          "or use the model 'probe'",
          size == 1 ? "episode" : fmt::format("group of {} episodes", size), most_listed,
          size == 1 ? "" : " or --group-size"));
    }
  }

  for (std::size_t place = 0; place < origins.size(); ++place) {
    const std::size_t first = episodes_.size();
    Entry path{origins[place], 1};
    extend(chain, time_limit, path.origin, path);
    Group group{place, begins_at_each_state(rule) ? Rational(1) : (*experiment.start)[path.origin]};
    add_groups(group, first, size, order);
  }
}

void EpisodeList::extend(const Chain& chain, std::size_t time_limit, Index state, Entry& path) {
  if (chain[state].empty() || (!path.steps.empty() && path.steps.back().ends())) {
    episodes_.push_back(path);
    return;
  }
  const Rational so_far = path.probability;
  for (const Arc& arc : chain[state]) {
    const bool truncated = !arc.terminated && path.steps.size() + 1 == time_limit;
    path.steps.push_back({arc.reward, state, arc.pair, arc.next_state, arc.terminated, truncated});
    path.probability = so_far * arc.probability;
    extend(chain, time_limit, arc.next_state, path);
    path.steps.pop_back();
  }
}

void EpisodeList::add_groups(Group& group, std::size_t first, std::size_t size, Order order) {
  if (group.members.size() == size) {
    groups_.push_back(group);
    return;
  }
  const Rational so_far = group.probability;
  for (std::size_t next = first; next < episodes_.size(); ++next) {
    group.members.push_back(next);
    group.probability = so_far * episodes_[next].probability;
    if (order == unordered) {  // builds up the multinomial coefficient
      group.probability *= fraction(group.members.size(), std::ranges::count(group.members, next));
    }
    add_groups(group, order == ordered ? first : next, size, order);
    group.members.pop_back();
  }
}

std::vector<Episode<Rational>> EpisodeList::members(const Group& group) const {
  std::vector<Episode<Rational>> members;
  members.reserve(group.members.size());
  for (const std::size_t i : group.members) {
    members.push_back({episodes_[i].steps, episodes_[i].steps.size()});
  }
  return members;
}

}  // namespace rloracle
