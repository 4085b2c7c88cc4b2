#pragma once

#include <map>
#include <set>

#include "rloracle/rules/episode_rules.hpp"

namespace rloracle {

/// Episodes as a Markov chain whose nodes know all that an estimator reads: the state and, where
/// they matter, the age, the last reward, the last flag and whose episode it is.
class EpisodeStream {
 public:
  /// Faulty code reads the episodes before and after its own.
  enum class Phase { before, own, after };

  struct Link {
    Index from;
    /// no_index where nothing more is read.
    Index to;
    Index state;
    Index bootstrapped;
    const Arc* arc;
    /// The reward that the estimator sees.
    const Rational* reward;
    Rational probability;
    Phase phase;
    bool truncated;
    bool follows_termination;

    [[nodiscard]] bool ends() const { return arc->terminated || truncated; }
  };

  /// Throws LimitError if it has far more links than the model has outcomes.
  EpisodeStream(EpisodeRule rule, const Experiment& experiment);
  EpisodeStream(const EpisodeStream&) = delete;
  EpisodeStream& operator=(const EpisodeStream&) = delete;

  [[nodiscard]] Index node_count() const { return static_cast<Index>(nodes_.size()); }
  /// In the order of the nodes that they leave.
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  /// Where reading begins: by column if each state has episodes of its own, with probability 1.
  [[nodiscard]] const std::vector<std::pair<Index, Rational>>& entries() const { return entries_; }

 private:
  struct Node {
    Phase phase;
    Index state;
    std::size_t age = 0;
    const Rational* last_reward = nullptr;
    bool follows_termination = false;

    friend auto operator<=>(const Node&, const Node&) = default;
  };

  Index number(const Node& node);
  void add_links(Index from, const Arc& arc, const Experiment& experiment);

  Chain chain_;
  Rational no_reward_;
  std::set<Rational> rewards_;
  std::vector<std::pair<Index, Rational>> starts_;
  std::vector<std::pair<Index, Rational>> restarts_;
  std::map<Node, Index> numbers_;
  std::vector<Node> nodes_;
  std::vector<Link> links_;
  std::vector<std::pair<Index, Rational>> entries_;
};

}  // namespace rloracle
