#include "rloracle/core/policy.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"

namespace rloracle {

Policy::Policy(const Mdp& mdp, std::span<const Rational> by_pair) : Policy(mdp) {
  if (by_pair.size() != mdp.pair_count()) {
    throw InputError(fmt::format("the policy has {} entries, but the model has {} pairs",
                                 by_pair.size(), mdp.pair_count()));
  }
  for (Index state = 0; state < mdp.state_count(); ++state) {
    Rational total;
    for (const Index pair : mdp.pairs(state)) {
      if (by_pair[pair] < 0) {
        throw InputError(fmt::format("the policy gives {} the negative probability {}",
                                     mdp.describe_pair(pair), to_text(by_pair[pair])));
      }
      total += by_pair[pair];
      index_[pair] = pool_.intern(by_pair[pair]);
    }
    if (!mdp.is_terminal(state) && total != 1) {
      throw InputError(fmt::format("the policy sums to {} in state {}; it must sum to 1",
                                   to_text(total), quoted_text(mdp.states()[state])));
    }
  }
}

Policy Policy::uniform(const Mdp& mdp) {
  Policy policy(mdp);
  std::size_t count = 0;
  Index share = 0;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (!mdp.is_terminal(state) && mdp.pairs(state).size() != count) {
      count = mdp.pairs(state).size();
      share = policy.pool_.intern(fraction(1, count));
    }
    for (const Index pair : mdp.pairs(state)) policy.index_[pair] = share;
  }
  return policy;
}

Policy Policy::deterministic(const Mdp& mdp, std::span<const Index> chosen) {
  Policy policy(mdp);
  policy.pool_.intern(0);
  const Index one = policy.pool_.intern(1);
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    if (state >= chosen.size() || chosen[state] >= mdp.pair_count() ||
        mdp.state_of(chosen[state]) != state) {
      throw InputError(fmt::format("the policy chooses no available action in state {}",
                                   quoted_text(mdp.states()[state])));
    }
    policy.index_[chosen[state]] = one;
  }
  return policy;
}

}  // namespace rloracle
