#include "rloracle/core/policy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"

namespace rloracle {
namespace {

void require_nonnegative_share(const Mdp& mdp, Index pair, const Rational& share) {
  if (share >= 0) return;
  throw InputError(fmt::format("the policy gives {} the negative probability {}",
                               mdp.describe_pair(pair), to_text(share)));
}

}  // namespace

Policy::Policy(const Mdp& mdp, std::span<const Rational> by_pair) : Policy(mdp) {
  if (by_pair.size() != mdp.pair_count()) {
    throw InputError(fmt::format("the policy has {} entries, but the model has {} pairs",
                                 by_pair.size(), mdp.pair_count()));
  }
  for (Index state = 0; state < mdp.state_count(); ++state) {
    Rational total;
    for (const Index pair : mdp.pairs(state)) {
      require_nonnegative_share(mdp, pair, by_pair[pair]);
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

Policy Policy::of_reals(const Mdp& mdp, std::span<const Real> by_pair) {
  if (by_pair.size() != mdp.pair_count()) throw InputError("the policy needs one entry per pair");
  Policy policy(mdp);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    require_nonnegative_share(mdp, pair, by_pair[pair].nearby());
    policy.index_[pair] = policy.pool_.intern_real(by_pair[pair]);
  }
  policy.round(mdp, stand_in_bits, RoundedPool::kept);
  return policy;
}

void Policy::round(const Mdp& mdp, long bits, RoundedPool::Formulas formulas) {
  RoundedPool pool(pool_, bits, formulas);
  for (Index state = 0; state < mdp.state_count(); ++state) {
    const IndexRange pairs = mdp.pairs(state);
    if (pairs.empty() || pool.settle({&index_[pairs.front()], pairs.size()})) continue;
    throw InputError(fmt::format("the policy's probabilities in state {} {}",
                                 quoted_text(mdp.states()[state]), pool.complaint()));
  }
  pool_ = std::move(pool).take();
}

Policy Policy::rounded(const Mdp& mdp, long bits) const {
  Policy result = *this;
  if (!pool_.is_exact()) result.round(mdp, bits, RoundedPool::dropped);
  return result;
}

StateDistribution StateDistribution::of_reals(std::vector<Real> by_state) {
  if (by_state.empty() || std::ranges::min(by_state, {}, &Real::sign).sign() < 0) {
    throw InputError("a start distribution needs a nonnegative probability for each state");
  }
  StateDistribution formulas;
  formulas.reals_ = std::move(by_state);
  StateDistribution result = formulas.rounded(stand_in_bits);
  if (!std::ranges::all_of(formulas.reals_, &Real::is_rational)) {
    result.reals_ = std::move(formulas.reals_);
  }
  return result;
}

StateDistribution StateDistribution::rounded(long bits) const {
  if (is_exact()) return *this;
  NumberPool source;
  std::vector<Index> entries;
  entries.reserve(reals_.size());
  for (const Real& share : reals_) entries.push_back(source.intern_real(share));
  RoundedPool pool(source, bits, RoundedPool::dropped);
  if (!pool.settle(entries)) throw InputError("the start probabilities " + pool.complaint());
  const NumberPool shares = std::move(pool).take();
  StateDistribution result;
  for (const Index entry : entries) result.push_back(shares[entry]);
  return result;
}

}  // namespace rloracle
