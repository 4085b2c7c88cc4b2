#include "rloracle/core/mdp.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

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

void Mdp::round_probabilities(const NumberPool& source, long bits, RoundedPool::Formulas formulas) {
  RoundedPool pool(source, bits, formulas);
  std::vector<Index> entries;
  for (Index pair = 0; pair < pair_count(); ++pair) {
    entries.clear();
    for (const Outcome& outcome : outcomes(pair)) entries.push_back(outcome.probability);
    if (!pool.settle(entries)) {
      throw InputError(
          fmt::format("the probabilities of {} {}", describe_pair(pair), pool.complaint()));
    }
    for (Index k = 0; k < entries.size(); ++k) {
      outcomes_[first_outcome_[pair] + k].probability = entries[k];
    }
  }
  probabilities_ = std::move(pool).take();
}

Mdp Mdp::rounded(long bits) const {
  Mdp result = *this;
  if (!probabilities_.is_exact()) {
    result.round_probabilities(probabilities_, bits, RoundedPool::dropped);
  }
  if (!rewards_.is_exact()) {
    RoundedPool pool(rewards_, bits, RoundedPool::dropped);
    for (Outcome& outcome : result.outcomes_) outcome.reward = pool.entry(outcome.reward);
    result.rewards_ = std::move(pool).take();
  }
  return result;
}

}  // namespace rloracle
