#include "rloracle/games/puct_search.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/core/progress.hpp"

namespace rloracle::games {

Guide::Guide(const Policy& policy, std::vector<double> by_position)
    : values(std::move(by_position)) {
  const std::vector<double> pooled = policy.pool().doubles();
  for (Index pair = 0; pair < game_tree().pair_count(); ++pair) {
    priors.push_back(pooled[policy.pool_index(pair)]);
  }
  if (values.empty()) values.resize(positions().size());
  if (values.size() != positions().size()) {
    throw InputError(fmt::format("there are {} values; give one for each of the {} positions",
                                 values.size(), positions().size()));
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (positions()[index].finished()) values[index] = 0;
    if (!(std::abs(values[index]) <= 1e6)) {
      throw InputError(fmt::format("the value of {} is {}; give a number from -1e6 to 1e6",
                                   positions()[index].label, values[index]));
    }
  }
}

Index Tie::broken_by(const Variation& variation) const {
  if (variation.has(fault::puct_ties["first"])) return moves.front();
  if (variation.has(fault::puct_ties["last"])) return moves.back();
  return *std::ranges::max_element(moves, {}, [&](Index move) { return priors[move]; });
}

PuctSearch::PuctSearch(const Guide& guide, Index root, const SearchSettings& settings,
                       ScoreDoubt doubt)
    : guide_(guide), settings_(settings), doubt_(doubt) {
  if (positions().at(root).finished()) {
    throw InputError(fmt::format("the game is over at {}; search an unfinished position",
                                 positions()[root].label));
  }
  if (settings.variation.has(fault::mcts_transpositions))
    node_of_position_.assign(positions().size(), no_node);
  expand(root);
}

Index PuctSearch::expand(Index position) {
  const auto node = static_cast<Index>(nodes_.size());
  nodes_.push_back({position, static_cast<Index>(edges_.size())});
  edges_.resize(edges_.size() + positions()[position].moves.size());
  if (!node_of_position_.empty()) node_of_position_[position] = node;
  return node;
}

Index PuctSearch::select(const Node& node,
                         const std::function<Index(const Tie&)>& break_tie) const {
  const Variation& variation = settings_.variation;
  const IndexRange pairs = game_tree().pairs(node.position);
  if (pairs.size() == 1) return 0;
  const std::span priors(&guide_.priors[pairs.front()], pairs.size());
  const double weight = puct_weight(settings_.c_puct, node.total.visits, variation);
  const double unvisited = unvisited_value(node.total, guide_.values[node.position], variation);
  std::array<double, cell_count> most;
  double surely_reached = -std::numeric_limits<double>::infinity();
  for (Index move = 0; move < priors.size(); ++move) {
    const Tally<double>& tally = edges_[node.first_edge + move].tally;
    const double score = puct_score(tally, priors[move], weight, unvisited, variation);
    const double doubt =
        doubt_.value + doubt_.prior * weight / static_cast<double>(tally.visits + 1);
    most[move] = score + doubt;
    surely_reached = std::max(surely_reached, score - doubt);
  }
  std::array<Index, cell_count> best;
  std::size_t count = 0;
  for (Index move = 0; move < priors.size(); ++move) {
    if (most[move] >= surely_reached) best[count++] = move;
  }
  if (count == 1) return best[0];
  const bool untried = variation.has(fault::puct_unvisited["infinite"]) &&
                       edges_[node.first_edge + best[0]].tally.visits == 0;
  return break_tie({std::span(best).first(count), priors, weight == 0 || untried});
}

Index PuctSearch::simulate(const std::function<Index(const Tie&)>& break_tie) {
  const std::vector<Position>& all = positions();
  std::array<PathStep<double>, cell_count> path;
  std::array<std::pair<Index, Index>, cell_count> taken;  // node and edge
  std::size_t depth = 0;
  Index leaf = 0;
  for (Index node = 0; node != no_node; ++depth) {
    const Position& position = all[nodes_[node].position];
    const Index move = select(nodes_[node], break_tie);
    const Index edge = nodes_[node].first_edge + move;
    leaf = position.moves[move].next;
    const bool ends = all[leaf].finished();
    path[depth] = {static_cast<int>(position.mover),
                   ends ? payoff_at(all[leaf], position.mover, Payoff::outcome) : 0.0};
    taken[depth] = {node, edge};
    node = node_of_position_.empty() ? edges_[edge].child : node_of_position_[leaf];
    if (node == no_node && !ends) {
      const Index child = expand(leaf);
      edges_[edge].child = child;
    }
  }
  std::array<double, cell_count> returns;
  back_up<double>(std::span(path).first(depth), static_cast<int>(all[leaf].mover),
                  guide_.values[leaf], 1, returns, settings_.variation);
  for (std::size_t t = 0; t < depth; ++t) {
    for (Tally<double>* tally : {&nodes_[taken[t].first].total, &edges_[taken[t].second].tally}) {
      ++tally->visits;
      tally->value_sum += returns[t];
    }
  }
  return all[nodes_[0].position].moves[taken[0].second].cell;
}

void PuctSearch::run_to(long simulations) {
  const std::function by_rule = [&](const Tie& tie) { return tie.broken_by(settings_.variation); };
  while (nodes_[0].total.visits < simulations) simulate(by_rule);
}

VisitCounts PuctSearch::visits() const {
  VisitCounts counts{};
  for (Index edge = 0; const Move& move : positions()[nodes_[0].position].moves) {
    counts[move.cell] = edges_[edge++].tally.visits;
  }
  return counts;
}

std::vector<std::vector<VisitCounts>> search_everywhere(const Guide& guide,
                                                        std::span<const long> simulations,
                                                        const SearchSettings& settings) {
  if (simulations.empty() || simulations.front() < 1 ||
      std::ranges::adjacent_find(simulations, std::greater_equal{}) != simulations.end()) {
    throw InputError("the numbers of simulations must rise from 1 or more, as in 4,16,64");
  }
  if (simulations.back() > most_simulations) {
    throw LimitError(fmt::format("a search may have at most {} simulations", most_simulations));
  }
  const std::size_t count = positions().size();
  std::vector visits(simulations.size(), std::vector<VisitCounts>(count));
  constexpr std::size_t between_reports = 256;
  for (std::size_t first = 0; first < count; first += between_reports) {
    report_progress("searching", static_cast<double>(first), static_cast<double>(count));
    parallel_for(std::min(between_reports, count - first), 8,
                 [&](std::size_t begin, std::size_t end) {
                   for (auto root = static_cast<Index>(first + begin); root < first + end; ++root) {
                     if (positions()[root].finished()) continue;
                     PuctSearch search(guide, root, settings);
                     for (std::size_t k = 0; k < simulations.size(); ++k) {
                       search.run_to(simulations[k]);
                       visits[k][root] = search.visits();
                     }
                   }
                 });
  }
  return visits;
}

Policy policy_of_visits(std::span<const VisitCounts> by_position, Play play) {
  std::vector<Rational> shares;
  shares.reserve(game_tree().pair_count());
  for (std::size_t index = 0; index < by_position.size(); ++index) {
    VisitCounts weights = by_position[index];
    const long most = std::ranges::max(weights);
    if (play == Play::most_visited) {
      for (long& weight : weights) weight = weight == most ? 1 : 0;
    }
    const long total = std::accumulate(weights.begin(), weights.end(), 0L);
    for (const Move& move : positions()[index].moves)
      shares.push_back(fraction(weights[move.cell], total));
  }
  return {game_tree(), shares};
}

}  // namespace rloracle::games
