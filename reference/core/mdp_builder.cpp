#include "rloracle/core/mdp_builder.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/core/running_sum.hpp"

namespace rloracle {
namespace {

/// Sums of pooled numbers. Big models repeat the same few sums, so each is worked out once.
class PooledSums {
 public:
  explicit PooledSums(NumberPool& pool) : pool_(pool) {}

  Index add(Index x, Index y) {
    const auto [place, fresh] = known_.try_emplace(std::uint64_t{x} << 32 | y);
    if (!fresh) return place->second;
    place->second = pool_.is_exact(x) && pool_.is_exact(y)
                        ? pool_.intern(pool_[x] + pool_[y])
                        : pool_.intern_real(pool_.real(x) + pool_.real(y));
    return place->second;
  }

 private:
  NumberPool& pool_;
  std::unordered_map<std::uint64_t, Index> known_;
};

/// Appends pairs' outcomes in the order of first appearance, with repeats added up.
class OutcomeMerger {
 public:
  OutcomeMerger(NumberPool& probabilities, Index state_count)
      : sums_(probabilities), latest_(state_count, none) {}

  void start_pair(std::size_t first) {
    first_ = first;
    earlier_.clear();
    crowded_.clear();
  }

  void append(const Outcome& outcome, std::vector<Outcome>& merged) {
    Index& latest = latest_[outcome.next_state];
    const auto add_to = [&](Index k) {
      merged[k].probability = sums_.add(merged[k].probability, outcome.probability);
    };
    int listed = 0;
    for (Index k = latest; k != none && k >= first_; k = earlier_[k - first_], ++listed) {
      if (merged[k].reward == outcome.reward && merged[k].terminated == outcome.terminated) {
        return add_to(k);
      }
    }
    const auto place = static_cast<Index>(merged.size());
    if (listed == longest_list) {
      const auto [known, fresh] =
          crowded_.try_emplace({outcome.next_state, outcome.reward, outcome.terminated}, place);
      if (!fresh) return add_to(known->second);
    }
    earlier_.push_back(latest);
    if (listed < longest_list) latest = place;
    merged.push_back(outcome);
  }

 private:
  static constexpr Index none = std::numeric_limits<Index>::max();
  static constexpr int longest_list = 8;

  PooledSums sums_;
  std::vector<Index> latest_;   // by next state: its last outcome
  std::vector<Index> earlier_;  // by outcome of this pair: the one before it with its next state
  /// The outcomes that found their next state's list full, as a bandit's many rewards do.
  std::map<std::tuple<Index, Index, bool>, Index> crowded_;
  std::size_t first_ = 0;
};

/// The numbers times their common denominator, followed by that denominator; empty unless any
/// sum of them fits a word.
std::vector<std::int64_t> over_word_denominator(const NumberPool& pool) {
  constexpr long room = 31;
  Integer common = 1;
  for (const Rational& x : pool.values()) {
    mpz_lcm(raw(common), raw(common), mpq_denref(raw(x)));
    if (bit_length(common) > room || abs(x) > 1) return {};
  }
  std::vector<std::int64_t> scaled;
  for (const Rational& x : pool.values()) scaled.push_back(static_cast<std::int64_t>(x * common));
  scaled.push_back(static_cast<std::int64_t>(common));
  return scaled;
}

void require_unit_sums(const Mdp& mdp) {
  const std::vector<std::int64_t> scaled = over_word_denominator(mdp.probabilities());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!scaled.empty()) {
      std::int64_t total = 0;
      for (const Outcome& outcome : mdp.outcomes(pair)) total += scaled[outcome.probability];
      if (total == scaled.back()) continue;
    }
    RunningSum sum;
    for (const Outcome& outcome : mdp.outcomes(pair)) sum.add(mdp.probability(outcome));
    if (const Rational total = sum.total(); total != 1) {
      throw InputError(fmt::format("the probabilities of {} sum to {}; they must sum to 1",
                                   mdp.describe_pair(pair), to_text(total)));
    }
  }
}

/// Leaves in the pool only what the outcomes use, so that a common denominator stays short.
NumberPool keep_used(NumberPool pool, std::vector<Outcome>& outcomes, Index Outcome::* number) {
  constexpr Index unused = std::numeric_limits<Index>::max();
  // A pool of fractions that are all used, and in their order, is the answer as it stands.
  Index met = 0;
  const auto is_in_order = [&](const Outcome& outcome) {
    if (outcome.*number == met) ++met;
    return outcome.*number < met;
  };
  if (pool.is_exact() && std::ranges::all_of(outcomes, is_in_order) && met == pool.size())
    return pool;
  NumberPool kept;
  std::vector<Index> renumbered(pool.size(), unused);
  for (Outcome& outcome : outcomes) {
    Index& index = renumbered[outcome.*number];
    if (index == unused) {
      const Index old = outcome.*number;
      index = pool.is_exact(old) ? kept.intern(pool[old]) : kept.intern_real(pool.real(old));
    }
    outcome.*number = index;
  }
  return kept;
}

}  // namespace

MdpBuilder& MdpBuilder::add(std::string_view state, std::string_view action,
                            std::string_view next_state, const Rational& probability,
                            const Rational& reward, bool terminated) {
  rows.push_back({states.intern(state),
                  actions.intern(action),
                  {states.intern(next_state), probabilities.intern(probability),
                   rewards.intern(reward), terminated}});
  return *this;
}

MdpBuilder& MdpBuilder::add(std::string_view state, std::string_view action,
                            std::string_view next_state, const Real& probability,
                            const Real& reward, bool terminated) {
  rows.push_back({states.intern(state),
                  actions.intern(action),
                  {states.intern(next_state), probabilities.intern_real(probability),
                   rewards.intern_real(reward), terminated}});
  return *this;
}

Mdp MdpBuilder::build() && {
  if (rows.empty()) throw InputError("the model has no rows; give one row per outcome");
  const std::vector<Index> state_order = states.order_integers();
  const std::vector<Index> action_order = actions.order_integers();
  std::vector<bool> has_rows(states.size());
  for (Row& row : rows) {
    row.state = state_order[row.state];
    row.action = action_order[row.action];
    row.outcome.next_state = state_order[row.outcome.next_state];
    has_rows[row.state] = true;
  }
  const auto pair_of = [](const Row& row) { return std::pair(row.state, row.action); };
  if (!std::ranges::is_sorted(rows, {}, pair_of)) std::ranges::stable_sort(rows, {}, pair_of);

  Mdp mdp;
  mdp.states_ = std::move(states);
  mdp.actions_ = std::move(actions);
  mdp.first_pair_.assign(mdp.state_count() + 1, 0);
  mdp.outcomes_.reserve(rows.size());
  OutcomeMerger merger(probabilities, mdp.state_count());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    Row& row = rows[k];
    if (k == 0 || pair_of(row) != pair_of(rows[k - 1])) {
      ++mdp.first_pair_[row.state + 1];
      mdp.pair_state_.push_back(row.state);
      mdp.pair_action_.push_back(row.action);
      mdp.first_outcome_.push_back(static_cast<Index>(mdp.outcomes_.size()));
      merger.start_pair(mdp.outcomes_.size());
    }
    const int sign = probabilities[row.outcome.probability].sign();
    if (sign < 0) {
      throw InputError(fmt::format("{} has the negative probability {}",
                                   mdp.describe_pair(mdp.pair_count() - 1),
                                   to_text(probabilities[row.outcome.probability])));
    }
    if (!has_rows[row.outcome.next_state]) row.outcome.terminated = true;
    if (sign > 0) merger.append(row.outcome, mdp.outcomes_);
  }
  rows = std::vector<Row>();
  mdp.first_outcome_.push_back(static_cast<Index>(mdp.outcomes_.size()));
  std::partial_sum(mdp.first_pair_.begin(), mdp.first_pair_.end(), mdp.first_pair_.begin());
  mdp.rewards_ = keep_used(std::move(rewards), mdp.outcomes_, &Outcome::reward);
  if (probabilities.is_exact()) {
    mdp.probabilities_ = keep_used(std::move(probabilities), mdp.outcomes_, &Outcome::probability);
    require_short_fractions(mdp);
    require_unit_sums(mdp);
  } else {
    mdp.round_probabilities(probabilities, stand_in_bits, RoundedPool::kept);
    require_short_fractions(mdp);
  }
  return mdp;
}

}  // namespace rloracle
