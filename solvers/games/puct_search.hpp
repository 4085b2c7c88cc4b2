#pragma once

#include <functional>

#include "rloracle/board/tic_tac_toe.hpp"
#include "rloracle/rules/tree_search.hpp"

// The reference search. It works in doubles, and has no noise and no rollouts.

namespace rloracle::games {

/// At one position, by cell.
using VisitCounts = std::array<long, cell_count>;

inline constexpr long most_simulations = 10'000;

/// What a search is told of positions.
struct Guide {
  /// By pair of game_tree().
  std::vector<double> priors;
  /// By position, for its mover. Those of finished positions are not read.
  std::vector<double> values;

  /// Without values, all are 0.
  explicit Guide(const Policy& policy, std::vector<double> by_position = {});
};

struct SearchSettings {
  double c_puct = 1.25;
  Variation variation;
};

/// How far another program's numbers may be from ours. Scores that could then be equal tie. The
/// default keeps the order of operations from deciding between scores that are equal on paper.
struct ScoreDoubt {
  double value = 1e-12;
  double prior = 0;
};

/// The best moves at a node.
struct Tie {
  /// Indices into the position's moves; at least two.
  std::span<const Index> moves;
  /// Of all of the position's moves.
  std::span<const double> priors;
  /// The formula gives every move of the node the same score, whatever the priors and values.
  bool whatever_the_guide;

  /// By the form of puct-ties, or else by the priors.
  [[nodiscard]] Index broken_by(const Variation& variation) const;
};

/// One tree. The root is expanded before the first simulation, so each adds one visit to its moves.
class PuctSearch {
 public:
  /// The root must be unfinished. The guide must outlive the search.
  PuctSearch(const Guide& guide, Index root, const SearchSettings& settings, ScoreDoubt doubt = {});

  /// Selects down to a new or a finished position, and backs its value up. Returns the first move's
  /// cell.
  Index simulate(const std::function<Index(const Tie&)>& break_tie);
  /// Breaks ties by the settings' rule, until the root's moves have this many visits in all.
  void run_to(long simulations);
  [[nodiscard]] VisitCounts visits() const;

 private:
  static constexpr Index no_node = -1;

  struct Node {
    Index position;
    Index first_edge;
    Tally<double> total;
  };
  struct Edge {
    Tally<double> tally;
    Index child = no_node;
  };

  Index expand(Index position);
  [[nodiscard]] Index select(const Node& node,
                             const std::function<Index(const Tie&)>& break_tie) const;

  const Guide& guide_;
  SearchSettings settings_;
  ScoreDoubt doubt_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  /// Only where transpositions are shared.
  std::vector<Index> node_of_position_;
};

/// For each number of simulations, the visits by position of a new search at every unfinished one.
/// Throws LimitError past most_simulations, and InputError unless the numbers rise from 1 or more.
[[nodiscard]] std::vector<std::vector<VisitCounts>> search_everywhere(
    const Guide& guide, std::span<const long> simulations, const SearchSettings& settings = {});

/// How visits become a move: one of the most visited, in equal shares; or any, in proportion.
enum class Play { most_visited, proportional };
[[nodiscard]] Policy policy_of_visits(std::span<const VisitCounts> by_position,
                                      Play play = Play::most_visited);

}  // namespace rloracle::games
