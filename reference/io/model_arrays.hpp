#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>

#include "rloracle/core/model.hpp"

// Models, policies and start distributions from arrays in memory. Probabilities that are floats are
// recovered as docs/files.md says, by the epsilon of their own type. Any other float stands for the
// shortest decimal that gives it, as it would in a file. Faults throw InputError with their place.

namespace rloracle {

/// A text holds a number or a formula.
using NumberArray =
    std::variant<std::span<const double>, std::span<const float>, std::span<const std::string>>;
using IndexArray = std::span<const std::int64_t>;

/// 0, 1, 2, ...
[[nodiscard]] Labels numbered_labels(Index count);

/// A compressed sparse matrix with a row for each state-action pair, in any order.
struct ModelArrays {
  /// For messages.
  std::string name;
  Labels states;
  Labels actions;
  /// By row.
  IndexArray row_states;
  IndexArray row_actions;
  /// Row k has the outcomes from first_outcome[k] up to first_outcome[k + 1].
  IndexArray first_outcome;
  /// By outcome. One of probability 0 is passed over, and its reward is not read.
  IndexArray next_states;
  NumberArray probabilities;
  /// By outcome, or empty if none ends the episode.
  std::span<const bool> terminated;
  /// By row, or else by outcome. A row whose rewards are all -inf is an unavailable action.
  NumberArray rewards;
  bool rewards_by_outcome = false;
  /// States that have no actions, whatever their rows say. Any other needs an available action.
  IndexArray terminal;
};

[[nodiscard]] Mdp mdp_from_arrays(ModelArrays arrays, Notices& notices);

/// π(actions[k] | states[k]) = probabilities[k], and 0 elsewhere. Terminal states' entries are
/// not read.
[[nodiscard]] Policy policy_from_arrays(const Mdp& mdp, IndexArray states, IndexArray actions,
                                        const NumberArray& probabilities, Notices& notices);

[[nodiscard]] StateDistribution start_from_arrays(const Mdp& mdp, IndexArray states,
                                                  const NumberArray& probabilities,
                                                  Notices& notices);

/// Empty where an entry is no finite number.
[[nodiscard]] std::vector<std::optional<Rational>> values_from_array(const NumberArray& values);

}  // namespace rloracle
