#pragma once

#include <vector>

#include "rloracle/core/policy.hpp"
#include "rloracle/linear/graph.hpp"

namespace rloracle {

/// Where a policy's episodes can go, and where they can never end.
struct ChainStructure {
  ChainStructure(const Mdp& mdp, const Policy& policy);

  /// By state: the states that can follow it in the same episode.
  Graph successors;
  /// The sets of states that the chain never leaves and in which it never ends, each minimal.
  Graph closed_classes;
  /// By state: whether it is in a closed class.
  std::vector<bool> recurrent;

  /// By state: whether it can lead to a marked one.
  [[nodiscard]] std::vector<bool> leading_to(std::vector<bool> marked) const;
};

}  // namespace rloracle
