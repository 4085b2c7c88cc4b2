#include "rloracle/core/mdp.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rloracle {

std::optional<Index> Mdp::find_pair(Index state, Index action) const {
  const auto end = pair_action_.begin() + first_pair_[state + 1];
  const auto place = std::lower_bound(pair_action_.begin() + first_pair_[state], end, action);
  if (place == end || *place != action) return std::nullopt;
  return static_cast<Index>(place - pair_action_.begin());
}

std::string Mdp::describe_pair(Index pair) const {
  return fmt::format("state {}, action {}", quoted_text(states_[state_of(pair)]),
                     quoted_text(actions_[action_of(pair)]));
}

}  // namespace rloracle
