#include "rloracle/values/episodes.hpp"

#include <numeric>

#include <fmt/format.h>

#include "rloracle/linear/solve.hpp"
#include "rloracle/values/evaluation.hpp"
#include "rloracle/values/horizon.hpp"
#include "rloracle/values/long_run.hpp"
#include "rloracle/values/matrices.hpp"
#include "rloracle/values/occupancy.hpp"
#include "rloracle/values/recursion.hpp"
#include "rloracle/values/second_moment.hpp"

namespace rloracle {
namespace {

SecondMoment second_moment_of(const Mdp& mdp, const Policy& policy, const Rational& discount) {
  const auto steps = [&](Index state, auto add) {
    for (const Index pair : mdp.pairs(state)) {
      if (!policy.takes(pair)) continue;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        add(outcome.terminated ? no_index : outcome.next_state,
            policy[pair] * mdp.probability(outcome), mdp.reward(outcome));
      }
    }
  };
  return {mdp.state_count(), discount, steps};
}

/// x over its sum, which is at least `least`.
EnclosureVector normalised(const EnclosureVector& x, const Rational& least) {
  Enclosure sum = start_average(StateDistribution(x.size(), Rational(1)), x)[0];
  sum.lower = std::max(sum.lower, least);
  const EnclosureVector factor(std::vector<Enclosure>{Enclosure(1) / sum});
  return x * gather(factor, std::vector<Index>(x.size()));
}

}  // namespace

EnclosureVector return_variance(const Mdp& mdp, const Policy& policy, const Rational& discount,
                                const EnclosureVector& v, const Accuracy& accuracy) {
  // Undiscounted closed classes pay nothing, but the width of v must not be summed in them for
  // ever.
  std::vector<Index> moving(mdp.state_count());
  std::iota(moving.begin(), moving.end(), 0);
  if (discount == 1) {
    const ChainStructure chain(mdp, policy);
    for (const Index state : chain.closed_classes.target) moving[state] = no_index;
  }
  return solve_linear(state_transitions(mdp, policy, discount * discount),
                      gather(second_moment_of(mdp, policy, discount).first_step(v), moving),
                      accuracy) -
         v * v;
}

EnclosureVector return_variance_within(const Mdp& mdp, const Policy& policy,
                                       const Rational& discount, std::size_t horizon,
                                       const Accuracy& accuracy) {
  const SecondMoment moment = second_moment_of(mdp, policy, discount);
  const SparseMatrix transitions = state_transitions(mdp, policy, discount * discount);
  Recursion squares(EnclosureVector(mdp.state_count()), horizon, accuracy);
  const EnclosureVector v =
      values_within(mdp, policy, discount, horizon, accuracy, [&](const EnclosureVector& later) {
        squares.advance([&](const EnclosureVector& u) {
          return apply(transitions, u, moment.first_step(later));
        });
      });
  return widened_where_acting(mdp, squares.centre(), squares.error()) - v * v;
}

EnclosureVector episode_lengths(const Mdp& mdp, const Policy& policy,
                                std::optional<std::size_t> horizon, const Accuracy& accuracy) {
  const SparseMatrix transitions = state_transitions(mdp, policy, 1);
  const EnclosureVector ones = one_per_step(mdp);
  if (horizon) {
    Recursion lengths(EnclosureVector(mdp.state_count()), *horizon, accuracy);
    lengths.run([&](const EnclosureVector& later) { return apply(transitions, later, ones); });
    return widened_where_acting(mdp, lengths.centre(), lengths.error());
  }
  const ChainStructure chain(mdp, policy);
  if (chain.closed_classes.size() == 0) return solve_linear(transitions, ones, accuracy);
  throw DomainError(fmt::format(
      "the expected episode length is infinite in {}, from where this policy may never end; "
      "--horizon caps it",
      name_some(mdp.states(), marked_indices(chain.leading_to(chain.recurrent)))));
}

Stationary stationary_distribution(const Mdp& mdp, const Policy& policy,
                                   const std::optional<StateDistribution>& start,
                                   const Accuracy& accuracy) {
  const LongRun chain(mdp, policy, accuracy);
  const EnclosureVector within_class = chain.class_shares();
  if (!start) {
    if (chain.has_one_fate()) return {within_class, false, within_class};
    throw InputError(fmt::format(
        "stationary depends on where episodes start, since {}; give --start",
        chain.structure().closed_classes.size() > 1 ? "the chain has several closed classes"
                                                    : "they can end and restart"));
  }
  const Occupancy passing = occupancy(mdp, policy, 1, *start, accuracy);
  const EnclosureVector visits = within_class + passing.finite_visits;
  Rational acting;
  bool may_end = false;
  for (const Index state : marked_indices(passing.visited)) {
    may_end = may_end || mdp.is_terminal(state) || chain.may_end()[state];
    if (!mdp.is_terminal(state)) acting += (*start)[state];
  }
  if (acting == 0) throw DomainError("stationary is undefined: every start state is terminal");
  if (passing.endless.empty()) return {normalised(passing.finite_visits, acting), true, visits};
  if (may_end) {
    throw DomainError(fmt::format(
        "stationary is ambiguous: some episodes end, and others stay for ever in {}. Ask for the "
        "occupancy, with a discount below 1 or --horizon",
        name_some(mdp.states(), passing.endless)));
  }
  const EnclosureVector arrivals = apply(state_transitions(mdp, policy, 1).transposed(),
                                         passing.finite_visits, acting_start(mdp, *start));
  return {within_class * chain.class_totals(arrivals), false, visits};
}

}  // namespace rloracle
