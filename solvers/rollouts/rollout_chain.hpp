#pragma once

#include "rloracle/linear/vectors.hpp"
#include "rloracle/rules/experiment.hpp"

namespace rloracle {

inline constexpr std::size_t most_rollout_links = 300'000;

/// The endless stream of steps that rollouts are cut from, as a Markov chain. A node is a state,
/// the age of its episode, and whatever else the variation remembers.
struct RolloutChain {
  struct Link {
    Index from;
    Index to;
    /// no_index for a reset from a state without actions.
    Index pair;
    Rational probability;
    /// The TD error within a rollout, and as its last step.
    Rational error;
    Rational last_error;
    /// Whether the next step's advantage flows into this one's.
    bool carries;
  };

  /// Nodes that take `horizon` steps or more to reach get no links. Throws LimitError past
  /// most_rollout_links.
  RolloutChain(const Experiment& experiment, std::optional<std::size_t> horizon);

  [[nodiscard]] Index size() const { return static_cast<Index>(states.size()); }

  /// By node: the long-run share of the rollouts of this length that begin there. In a periodic
  /// chain, that need not be the share of all steps. It is exact if the chain is small.
  [[nodiscard]] EnclosureVector steady_beginnings(std::size_t length, long digits) const;

  // By node.
  std::vector<Index> states;
  std::vector<Rational> start;
  /// In the order of `from`.
  std::vector<Link> links;
};

}  // namespace rloracle
