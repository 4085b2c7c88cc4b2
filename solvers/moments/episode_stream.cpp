#include "rloracle/moments/episode_stream.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/linear/graph.hpp"

namespace rloracle {
namespace {

constexpr std::size_t most_added_links = 500'000;

std::vector<std::pair<Index, Rational>> shares_of(const StateDistribution& distribution) {
  std::vector<std::pair<Index, Rational>> shares;
  for (const Index state : support(distribution)) shares.emplace_back(state, distribution[state]);
  return shares;
}

}  // namespace

EpisodeStream::EpisodeStream(EpisodeRule rule, const Experiment& experiment)
    : chain_(played_chain(rule, experiment)) {
  if (reads_later_episodes(experiment.variation)) {
    restarts_ = shares_of(restart_distribution(experiment));
  }
  if (begins_at_each_state(rule)) {
    for (const Index state : episode_origins(rule, experiment)) starts_.emplace_back(state, 1);
  } else {
    starts_ = shares_of(experiment.required_start());
  }
  const bool looks_back = experiment.variation.has(fault::done_flag_off_by_one);
  for (const auto& [state, share] : looks_back ? restarts_ : starts_) {
    entries_.emplace_back(number({looks_back ? Phase::before : Phase::own, state}), share);
  }
  for (Index from = 0; from < nodes_.size(); ++from) {
    for (const Arc& arc : chain_[nodes_[from].state]) add_links(from, arc, experiment);
    if (links_.size() > experiment.mdp->outcome_count() + most_added_links) {
      throw LimitError(fmt::format(
          "exact moments follow every outcome at every step up to the time limit, which here makes "
          "more than {}; give a smaller --time-limit, or 0 for none",
          most_added_links));
    }
  }
}

Index EpisodeStream::number(const Node& node) {
  const auto [place, is_new] = numbers_.emplace(node, node_count());
  if (is_new) nodes_.push_back(node);
  return place->second;
}

void EpisodeStream::add_links(Index from, const Arc& arc, const Experiment& experiment) {
  const Variation& variation = experiment.variation;
  const Node node = nodes_[from];
  const bool truncated = !arc.terminated && node.age + 1 == experiment.time_limit;
  const Rational* reward = &arc.reward;
  if (variation.has(fault::reward_shifted)) {
    reward = node.last_reward != nullptr ? node.last_reward : &no_reward_;
  }
  const auto add = [&](Index to, Index resumed, const Rational& probability) {
    links_.push_back({from, to, node.state,
                      bootstrapped_state(node.state, arc.next_state, resumed, truncated, variation),
                      &arc, reward, probability, node.phase, truncated, node.follows_termination});
  };

  if (!arc.terminated && !truncated) {
    Node next{node.phase, arc.next_state, experiment.time_limit ? node.age + 1 : 0};
    if (variation.has(fault::reward_shifted))
      next.last_reward = &*rewards_.insert(arc.reward).first;
    add(number(next), arc.next_state, arc.probability);
  } else if (restarts_.empty()) {
    add(no_index, arc.next_state, arc.probability);
  } else {
    const bool is_before = node.phase == Phase::before;
    for (const auto& [state, share] : is_before ? starts_ : restarts_) {
      const Node next{
          .phase = is_before ? Phase::own : Phase::after,
          .state = state,
          .follows_termination = arc.terminated && variation.has(fault::done_flag_off_by_one)};
      add(number(next), state, arc.probability * share);
    }
  }
}

}  // namespace rloracle
