#include "rloracle/judge/fixed_points.hpp"

#include <cmath>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/judge/estimators.hpp"
#include "rloracle/solve/solve.hpp"
#include "rloracle/values/reachable_pairs.hpp"

namespace rloracle {
namespace {

constexpr double most_time_limit_work = 1e9;
constexpr std::size_t most_varied_outcomes = 5'000'000;
constexpr int most_greedy_rounds = 8;

Policy acting_policy(const Experiment& experiment, const LearningGoal& goal) {
  if (experiment.behaviour) return *experiment.behaviour;
  return goal.optimal ? Policy::uniform(*experiment.mdp) : experiment.policy;
}

/// By state: the share of its visits that fall on the last step that the time limit allows.
std::vector<Rational> truncated_shares(const Experiment& experiment, const Policy& acting) {
  const Mdp& mdp = *experiment.mdp;
  const std::size_t limit = *experiment.time_limit;
  if (static_cast<double>(limit) * static_cast<double>(mdp.outcome_count()) >
      most_time_limit_work) {
    throw LimitError("the time limit is too long to find which steps it cuts; give a shorter one");
  }
  const std::vector<double> chances = mdp.probabilities().doubles();
  const std::vector<double> shares = acting.pool().doubles();
  std::vector<double> now;
  for (const Rational& share : restart_distribution(experiment)) now.push_back(to_double(share));
  std::vector<double> visits = now;
  for (std::size_t t = 1; t < limit; ++t) {
    std::vector<double> next(now.size());
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      const double mass = now[mdp.state_of(pair)] * shares[acting.pool_index(pair)];
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        if (!outcome.terminated) next[outcome.next_state] += mass * chances[outcome.probability];
      }
    }
    now = std::move(next);
    for (std::size_t state = 0; state < now.size(); ++state) visits[state] += now[state];
  }
  std::vector<Rational> cut(now.size());
  for (std::size_t state = 0; state < now.size(); ++state) {
    if (now[state] > 0)
      cut[state] = to_rational(std::round(now[state] / visits[state] * 0x1p48) * 0x1p-48);
  }
  return cut;
}

/// The model whose true values are those that the varied targets lead to.
Mdp model_as_learnt(const Experiment& experiment, const LearningGoal& goal, const Policy& acting) {
  const Mdp& mdp = *experiment.mdp;
  const AtTimeLimit at_limit = experiment.variation.at_time_limit;
  const bool cuts = experiment.time_limit && at_limit != AtTimeLimit::next_state;
  const std::vector<Rational> cut =
      cuts ? truncated_shares(experiment, acting) : std::vector<Rational>(mdp.state_count());
  const StateDistribution restart = cuts ? restart_distribution(experiment) : StateDistribution{};
  const std::vector<Index> starts = support(restart);
  if (at_limit == AtTimeLimit::reset_state &&
      starts.size() * mdp.outcome_count() > most_varied_outcomes) {
    throw LimitError("there are too many start states to find this fixed point");
  }
  const std::vector<bool> updated = updated_pairs(experiment, goal);
  const auto is_learnt = [&](Index state) {
    return std::ranges::any_of(mdp.pairs(state), [&](Index pair) { return updated[pair]; });
  };

  MdpBuilder builder;
  builder.states = mdp.states();
  builder.actions = mdp.actions();
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Index state = mdp.state_of(pair);
    if (goal.shape == Shape::by_pair ? !updated[pair] : !is_learnt(state)) {
      // Targets still read an entry that is never updated, as one step past the time limit.
      builder.add(mdp.states()[state], mdp.actions()[mdp.action_of(pair)], mdp.states()[state],
                  Rational(1), experiment.entry(state), true);
      continue;
    }
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const auto add = [&](Index next, const Rational& share, bool ends,
                           const Rational& bonus = 0) {
        builder.add(mdp.states()[state], mdp.actions()[mdp.action_of(pair)], mdp.states()[next],
                    Rational(share * mdp.probability(outcome)),
                    Rational(mdp.reward(outcome) + bonus), ends);
      };
      const Index next = outcome.next_state;
      if (outcome.terminated) {
        const bool reads = experiment.variation.ignores_termination;
        const bool learnt = is_learnt(next);
        add(next, 1, !reads || !learnt,
            reads && !learnt ? experiment.discount * experiment.entry(next) : 0);
        continue;
      }
      add(next, 1 - cut[state], false);
      if (cut[state] == 0) continue;
      if (at_limit == AtTimeLimit::reset_state) {
        for (const Index start : starts) add(start, cut[state] * restart[start], false);
      } else {
        add(state, cut[state], at_limit == AtTimeLimit::nowhere);
      }
    }
  }
  return std::move(builder).build();
}

}  // namespace

std::vector<bool> updated_pairs(const Experiment& experiment, const LearningGoal& goal) {
  return reachable_pairs(*experiment.mdp, acting_policy(experiment, goal), experiment.start,
                         experiment.time_limit);
}

bool has_known_fixed_point(Variation variation) {
  variation.ignores_termination = false;
  variation.at_time_limit = AtTimeLimit::next_state;
  return variation == Variation{};
}

std::vector<double> fixed_point(const Experiment& experiment, const LearningGoal& goal) {
  const Quantity quantity = goal.shape == Shape::by_state ? Quantity::v : Quantity::q;
  const Rational size = input_size(experiment);
  const long zeros = size == 0 ? 0 : std::max(0L, -magnitude_bits(size) / 3);
  Question question{
      .discount = experiment.discount, .quantities = {quantity}, .digits = 12 + zeros};
  const bool is_plain = experiment.variation == Variation{} &&
                        std::ranges::all_of(updated_pairs(experiment, goal), std::identity());
  if (!goal.optimal) question.policy = experiment.policy;
  const bool follows_result = goal.optimal && !experiment.behaviour && experiment.time_limit &&
                              experiment.variation.at_time_limit != AtTimeLimit::next_state;
  Policy acting = acting_policy(experiment, goal);
  std::vector<Index> chosen;
  for (int round = 0; round < most_greedy_rounds; ++round) {
    const Solution solution = is_plain ? solve(*experiment.mdp, question)
                                       : solve(model_as_learnt(experiment, goal, acting), question);
    if (follows_result && solution.control->chosen != chosen) {
      chosen = solution.control->chosen;
      const Mdp& mdp = *experiment.mdp;
      const auto is_chosen = [&](Index pair) { return chosen[mdp.state_of(pair)] == pair; };
      acting = favouring(mdp, is_chosen, experiment.exploration);
      continue;
    }
    std::vector<double> values;
    for (const Rational& value : solution.values.at(quantity).midpoints())
      values.push_back(to_double(value));
    return values;
  }
  throw DomainError("no greedy policy is stable under these rules; give the behaviour policy");
}

}  // namespace rloracle
