#pragma once

#include "rloracle/rules/episode_rules.hpp"

namespace rloracle {

/// Of one list: the episodes or groups, the steps of an episode, and the episodes of a group.
inline constexpr std::size_t most_listed = 100'000;
inline constexpr std::size_t most_listed_steps = 200;
inline constexpr std::size_t most_listed_group = 64;

/// Every episode that an estimator can meet, and every group of them.
class EpisodeList {
 public:
  /// Whether groups that differ only in order are listed apart or as one.
  enum Order { ordered, unordered };

  struct Entry {
    Index origin;
    /// Given the origin.
    Rational probability;
    std::vector<EpisodeStep<Rational>> steps;
  };

  struct Group {
    /// The place of its origin among the origins.
    std::size_t origin;
    /// Including the chance of starting there, unless each state has episodes of its own.
    Rational probability;
    /// Places among the episodes.
    std::vector<std::size_t> members;
  };

  /// Counts first, and throws LimitError at once past a limit.
  EpisodeList(EpisodeRule rule, const Experiment& experiment, Order order);

  /// In the order of origins, and then of the model's actions and outcomes.
  [[nodiscard]] const std::vector<Entry>& episodes() const { return episodes_; }
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  /// The group's episodes, each by itself.
  [[nodiscard]] std::vector<Episode<Rational>> members(const Group& group) const;

 private:
  void extend(const Chain& chain, std::size_t time_limit, Index state, Entry& path);
  void add_groups(Group& group, std::size_t first, std::size_t size, Order order);

  std::vector<Entry> episodes_;
  std::vector<Group> groups_;
};

}  // namespace rloracle
