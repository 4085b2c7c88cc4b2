#pragma once

#include <vector>

#include "rloracle/control/choices.hpp"

// What the graph of a decision problem decides, whatever its numbers. `successors` is by row.
namespace rloracle::control {

/// The largest sets of states in which the allowed rows can keep an episode going for ever, and
/// move between all of them (de Alfaro 1997).
struct EndComponents {
  /// By row: whether it stays within its state's end component.
  std::vector<bool> stays;
  /// By state: the lowest state of its end component, or no_index.
  std::vector<Index> leader;

  [[nodiscard]] bool empty() const;
};

[[nodiscard]] EndComponents end_components(const Choices& choices, const Graph& successors,
                                           std::vector<bool> allowed);

/// Gives an allowed row to each state without one in `chosen` that can reach an end or a state
/// with one, so that it gets there with positive probability. Works back from the end, and takes
/// the first row of those most likely to make progress: `probabilities` is by edge, or empty.
void choose_toward_end(const Choices& choices, const Graph& successors,
                       const std::vector<bool>& allowed, std::vector<Index>& chosen,
                       const std::vector<double>& probabilities = {});

/// By state: the states that have an allowed row into it.
[[nodiscard]] Graph state_predecessors(const Choices& choices, const Graph& successors,
                                       const std::vector<bool>& allowed);

/// The same choice, for a caller that has the predecessors.
void choose_toward_end(const Choices& choices, const Graph& successors, const Graph& predecessors,
                       const std::vector<bool>& allowed, std::vector<Index>& chosen,
                       const std::vector<double>& probabilities);

/// By state: an allowed row of a policy that ends with probability 1, or no_index if none does.
[[nodiscard]] std::vector<Index> choose_sure_end(const Choices& choices, const Graph& successors,
                                                 std::vector<bool> allowed);

/// By state: whether the policy, from there, can never end.
[[nodiscard]] std::vector<bool> never_ending(const Choices& choices, const Graph& successors,
                                             const std::vector<Index>& chosen);

/// Marks every state from which some policy can reach a marked one.
void mark_states_leading_to(const Choices& choices, const Graph& successors,
                            std::vector<bool>& marked);

}  // namespace rloracle::control
