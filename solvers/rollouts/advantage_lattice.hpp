#pragma once

#include <algorithm>

#include "rloracle/rollouts/rollout_chain.hpp"

namespace rloracle {

inline constexpr std::size_t most_lattice_edges = 500'000;

/// How a step's advantage arises from the next step's, for each number of steps left in a rollout.
///
/// PPO's clip depends on the sign of each advantage. Where it can act, the futures of a node are
/// therefore sorted into cells by the advantage that they give, and equal advantages are merged.
/// Elsewhere the update is linear in the advantage, and each node is one cell.
class AdvantageLattice {
 public:
  struct Edge {
    Index link;
    Index cell;
    /// Of the layer with one step less. Where the link does not carry, it is a whole node.
    Index later_cell;
    /// The advantage, less any shift, is negative. Always false without signs.
    bool is_loss;
  };
  /// The first cells are the whole nodes. Each further one is a part of a node.
  struct Layer {
    std::vector<Edge> edges;
    std::vector<Index> part_of;
  };

  /// Throws LimitError past most_lattice_edges.
  AdvantageLattice(const RolloutChain& chain, const Experiment& experiment, bool with_signs);

  /// Layers repeat once no episode can outlast the rollout, so only the first ones are kept.
  [[nodiscard]] std::size_t layer_number(std::size_t steps_left) const {
    return std::min(steps_left, layers.size()) - 1;
  }

  /// From one step left on.
  std::vector<Layer> layers;
};

/// By pair: what multiplies a positive and a negative advantage in the score's weight.
struct ClipSlopes {
  explicit ClipSlopes(const Experiment& experiment);

  [[nodiscard]] bool depend_on_signs() const { return of_gain != of_loss; }

  std::vector<Rational> of_gain;
  std::vector<Rational> of_loss;
};

}  // namespace rloracle
