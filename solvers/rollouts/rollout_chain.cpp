#include "rloracle/rollouts/rollout_chain.hpp"

#include <map>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/rules/returns.hpp"
#include "rloracle/rules/tabular_learner.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

constexpr std::size_t most_exact_nodes = 300;

void require_few_links(std::size_t count) {
  if (count <= most_rollout_links) return;
  throw LimitError(
      fmt::format("with the age of an episode, this model has over {} transitions; give a shorter "
                  "--time-limit, or 0 for none, or a smaller model",
                  most_rollout_links));
}

class RolloutChainBuilder {
 public:
  RolloutChainBuilder(const Experiment& experiment, RolloutChain& chain)
      : experiment_(experiment),
        variation_(experiment.variation),
        restart_(restart_distribution(experiment)),
        origins_(support(restart_)),
        chain_(chain) {}

  void build(std::optional<std::size_t> horizon) {
    for (const Index state : origins_) {
      number({state});
      chain_.start.push_back(restart_[state]);
    }
    Index node = 0;
    for (std::size_t depth = 0; depth != horizon && node < nodes_.size(); ++depth) {
      for (const Index end = chain_.size(); node < end; ++node) add_links(node);
    }
    chain_.start.resize(chain_.size());
  }

 private:
  struct Node {
    Index state;
    std::size_t age = 0;
    /// In the pool of rewards.
    Index last_reward = no_index;
    bool follows_termination = false;
    /// The episode is over, and the next step only resets the environment.
    bool resets = false;

    auto operator<=>(const Node&) const = default;
  };

  Index number(const Node& node) {
    const auto [place, is_new] = numbers_.try_emplace(node, chain_.size());
    if (is_new) {
      nodes_.push_back(node);
      chain_.states.push_back(node.state);
    }
    return place->second;
  }

  void add_links(Index from) {
    const Mdp& mdp = *experiment_.mdp;
    const Node node = nodes_[from];
    if (mdp.is_terminal(node.state)) add_resets(from, no_index, 1);
    for (const Index pair : mdp.pairs(node.state)) {
      if (!experiment_.policy.takes(pair)) continue;
      if (node.resets) {
        add_resets(from, pair, experiment_.policy[pair]);
        continue;
      }
      for (const Outcome& outcome : mdp.outcomes(pair)) add_outcome(from, pair, outcome);
    }
  }

  void add_resets(Index from, Index pair, const Rational& chance) {
    for (const Index origin : origins_) {
      add(from, {origin}, pair, chance * restart_[origin],
          {experiment_.entry(nodes_[from].state), 0, experiment_.entry(origin)});
    }
  }

  void add_outcome(Index from, Index pair, const Outcome& outcome) {
    const Mdp& mdp = *experiment_.mdp;
    const Node node = nodes_[from];
    const bool truncated = !outcome.terminated && node.age + 1 == experiment_.time_limit;
    const Index paid = variation_.has(fault::reward_shifted) ? node.last_reward : outcome.reward;
    const auto go = [&](const Node& next, const Rational& chance) {
      add(from, next, pair, experiment_.policy[pair] * mdp.probability(outcome) * chance,
          {experiment_.entry(node.state), paid == no_index ? Rational(0) : mdp.rewards()[paid],
           experiment_.entry(bootstrapped_state(node.state, outcome.next_state, next.state,
                                                truncated, variation_)),
           outcome.terminated, truncated, node.follows_termination});
    };
    if (!outcome.terminated && !truncated) {
      go({outcome.next_state, experiment_.time_limit ? node.age + 1 : 0,
          variation_.has(fault::reward_shifted) ? outcome.reward : no_index},
         1);
    } else if (variation_.has(fault::autoreset_dummy_step)) {
      go({.state = outcome.next_state, .resets = true}, 1);
    } else {
      const bool remembers = variation_.has(fault::done_flag_off_by_one) && outcome.terminated;
      for (const Index origin : origins_) {
        go({.state = origin, .follows_termination = remembers}, restart_[origin]);
      }
    }
  }

  void add(Index from, const Node& next, Index pair, Rational probability, Step<Rational> step) {
    require_few_links(chain_.links.size() + 1);
    const Rational error = td_error(step, experiment_.discount, variation_);
    const bool changes =
        variation_.has(fault::bootstrap_from_current_state["rollout-end"]) && !step.truncated;
    if (changes) step.next_value = step.value;
    chain_.links.push_back({from, number(next), pair, std::move(probability), error,
                            changes ? td_error(step, experiment_.discount, variation_) : error,
                            !cuts<fault::return_crosses_episode>(step, variation_)});
  }

  const Experiment& experiment_;
  const Variation& variation_;
  StateDistribution restart_;
  std::vector<Index> origins_;
  RolloutChain& chain_;
  std::vector<Node> nodes_;
  std::map<Node, Index> numbers_;
};

/// The least g that divides the length such that, in each component, cycles return to the same
/// steps of a rollout as they do to the same steps modulo g.
std::size_t rollout_phases(const RolloutChain& chain, std::size_t length) {
  Graph graph;
  for (const RolloutChain::Link& link : chain.links) {
    while (graph.size() < link.from) graph.end_list();
    graph.target.push_back(link.to);
  }
  graph.end_list();
  const Components components = strong_components(graph);
  std::vector<long> levels(chain.size(), -1);
  std::size_t phases = 1;
  for (Index component = 0; component < components.members.size(); ++component) {
    std::vector<Index> queue = {components.members[component][0]};
    levels[queue[0]] = 0;
    long period = 0;
    for (std::size_t k = 0; k < queue.size(); ++k) {
      const long level = levels[queue[k]] + 1;
      for (const Index next : graph[queue[k]]) {
        if (components.of[next] != component) continue;
        if (levels[next] < 0) {
          levels[next] = level;
          queue.push_back(next);
        }
        period = std::gcd(period, level - levels[next]);
      }
    }
    if (period > 0) phases = std::lcm(phases, std::gcd(length, static_cast<std::size_t>(period)));
  }
  return phases;
}

}  // namespace

RolloutChain::RolloutChain(const Experiment& experiment, std::optional<std::size_t> horizon) {
  RolloutChainBuilder(experiment, *this).build(horizon);
}

// Pⁿ and P^g have the same Cesàro limit, since the same eigenvalues of P have 1 as their nth and
// their gth power. It is read from the chain that also counts steps modulo g.
EnclosureVector RolloutChain::steady_beginnings(std::size_t length, long digits) const {
  const std::size_t phases = rollout_phases(*this, length);
  std::vector<std::vector<const Link*>> leaving(size());
  for (const Link& link : links) leaving[link.from].push_back(&link);

  std::vector<std::pair<Index, std::size_t>> cells;
  std::map<std::pair<Index, std::size_t>, Index> numbers;
  const auto number = [&](Index node, std::size_t phase) {
    const auto [place, is_new] = numbers.try_emplace({node, phase}, Index(cells.size()));
    if (is_new) cells.emplace_back(node, phase);
    return std::to_string(place->second);
  };
  for (Index node = 0; node < size(); ++node) {
    if (start[node] != 0) number(node, 0);
  }
  MdpBuilder builder;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto [node, phase] = cells[cell];
    for (const Link* link : leaving[node]) {
      builder.add(std::to_string(cell), only_action, number(link->to, (phase + 1) % phases),
                  link->probability, Rational(0));
    }
    require_few_links(builder.rows.size());
  }
  const Mdp counted = std::move(builder).build();

  Question question{.discount = 1,
                    .policy = Policy::uniform(counted),
                    .start = StateDistribution(cells.size()),
                    .quantities = {Quantity::stationary},
                    .exact = cells.size() <= most_exact_nodes};
  if (!question.exact) question.digits = digits;
  std::vector<Index> beginnings(size(), no_index);
  for (Index cell = 0; cell < cells.size(); ++cell) {
    if (cells[cell].second != 0) continue;
    beginnings[cells[cell].first] = cell;
    (*question.start)[cell] = start[cells[cell].first];
  }
  return scaled_sum(phases,
                    gather(solve(counted, question).values.at(Quantity::stationary), beginnings),
                    EnclosureVector(size()));
}

}  // namespace rloracle
