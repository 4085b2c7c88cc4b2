#pragma once

namespace rloracle {

/// What a one-step target reads in the state that it bootstraps from.
enum class Bootstrap {
  state_value,
  best_action,
  next_action,
};

/// Where the target of a step that a time limit cut bootstraps from.
enum class AtTimeLimit { next_state, nowhere, reset_state, current_state };

/// How an implementation departs from the textbook's rules. The default departs in nothing.
struct Variation {
  bool ignores_termination = false;
  bool uses_previous_termination = false;
  AtTimeLimit at_time_limit = AtTimeLimit::next_state;
  bool next_action_for_best = false;
  bool maximises_over_all_actions = false;
  bool drops_step_discount = false;

  friend bool operator==(const Variation&, const Variation&) = default;
};

}  // namespace rloracle
