#pragma once

#include "rloracle/claims/workbench.hpp"

namespace rloracle {

/// How hard to try. A quantity that is always exact ignores it.
struct Effort {
  enum Kind { digits_only, exact_if_modest, exact };

  Kind kind;
  /// What an enclosure must have.
  long digits;
};

struct ClaimTruth {
  Enclosure value;
  /// It is that of one optimal policy, and others may give another.
  bool depends_on_ties = false;
};

/// The true value of a claim's quantity. Throws an Error if the claim is ill-formed, and if it
/// fills in a cell or a setting that the quantity has no use for.
[[nodiscard]] ClaimTruth truth_of(const Claim& claim, const Effort& effort, Workbench& bench);

/// The actions that may have q* = v* in the claim's state.
struct OptimalActions {
  std::vector<Index> candidates;
  /// All of them do.
  bool proven;
};
[[nodiscard]] OptimalActions optimal_actions_of(const Claim& claim, const Effort& effort,
                                                Workbench& bench);

/// Throws InputError unless the text names one of the labels; `kind` is "state" or "action".
[[nodiscard]] Index claimed_label(const Labels& labels, std::string_view text,
                                  std::string_view kind);

}  // namespace rloracle
