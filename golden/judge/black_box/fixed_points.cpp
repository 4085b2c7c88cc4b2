#include "rloracle/judge/black_box/fixed_points.hpp"

#include <cmath>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/huber/huber_backup.hpp"
#include "rloracle/judge/estimators/estimators.hpp"
#include "rloracle/rules/minibatch_learner.hpp"
#include "rloracle/solve/solve.hpp"
#include "rloracle/values/reachable_pairs.hpp"

namespace rloracle {
namespace {

constexpr double most_time_limit_work = 1e9;
constexpr double most_exact_time_limit_work = 5e7;
constexpr std::size_t most_varied_outcomes = 5'000'000;
constexpr int most_greedy_rounds = 8;

Policy acting_policy(const Experiment& experiment, const LearningGoal& goal) {
  if (experiment.behaviour) return *experiment.behaviour;
  return goal.optimal ? Policy::uniform(*experiment.mdp) : experiment.policy;
}

/// By state: the share of its visits that fall on the last step that the time limit allows.
template <class Scalar>
std::vector<Scalar> last_step_shares(const Experiment& experiment, const Policy& acting) {
  const Mdp& mdp = *experiment.mdp;
  const auto scalars = [](std::span<const Rational> numbers) {
    std::vector<Scalar> converted(numbers.size());
    std::ranges::transform(numbers, converted.begin(), as_scalar<Scalar>);
    return converted;
  };
  const std::vector<Scalar> chances = scalars(mdp.probabilities().values());
  const std::vector<Scalar> shares = scalars(acting.pool().values());
  std::vector<Scalar> now = scalars(restart_distribution(experiment));
  std::vector<Scalar> visits = now;
  for (std::size_t t = 1; t < *experiment.time_limit; ++t) {
    std::vector<Scalar> next(now.size());
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      const Scalar mass = now[mdp.state_of(pair)] * shares[acting.pool_index(pair)];
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        if (!outcome.terminated) next[outcome.next_state] += mass * chances[outcome.probability];
      }
    }
    now = std::move(next);
    for (std::size_t state = 0; state < now.size(); ++state) visits[state] += now[state];
  }
  for (std::size_t state = 0; state < now.size(); ++state) {
    if (now[state] > 0) now[state] /= visits[state];
  }
  return now;
}

/// Those shares, exactly or to 48 bits. Fractions grow with each step, and so does their cost.
std::vector<Rational> truncated_shares(const Experiment& experiment, const Policy& acting,
                                       bool exactly) {
  const auto limit = static_cast<double>(*experiment.time_limit);
  const double work = limit * static_cast<double>(experiment.mdp->outcome_count());
  if (exactly ? work * limit > most_exact_time_limit_work : work > most_time_limit_work) {
    throw LimitError("the time limit is too long to find which steps it cuts; give a shorter one");
  }
  if (exactly) return last_step_shares<Rational>(experiment, acting);
  std::vector<Rational> cut;
  for (const double share : last_step_shares<double>(experiment, acting)) {
    cut.push_back(to_rational(std::round(share * 0x1p48) * 0x1p-48));
  }
  return cut;
}

/// Without what changes only the way to a fixed point.
Variation lasting_part(const Variation& variation) {
  return variation.without(fault::target_copy_wrong["online"], fault::double_q_collapsed,
                           fault::summed_loss, fault::half_squared_error, fault::smooth_l1);
}

Variation apart_from_time_limit(const Variation& variation) {
  return variation.without(fault::truncation_as_termination,
                           fault::bootstrap_from_reset_observation,
                           fault::bootstrap_from_current_state["time-limit"]);
}

/// The model whose true values are those that the varied targets lead to.
Mdp model_as_learnt(const Experiment& experiment, const LearningGoal& goal, const Policy& acting,
                    bool exactly) {
  const Mdp& mdp = *experiment.mdp;
  const Variation& variation = experiment.variation;
  const bool cuts = experiment.time_limit && mistakes_time_limit(variation);
  const bool reads_initial = variation.has(fault::target_copy_wrong["never-refreshed"]);
  const std::vector<Rational> cut = cuts ? truncated_shares(experiment, acting, exactly)
                                         : std::vector<Rational>(mdp.state_count());
  const StateDistribution restart = cuts ? restart_distribution(experiment) : StateDistribution{};
  const std::vector<Index> starts = support(restart);
  if (variation.has(fault::bootstrap_from_reset_observation) &&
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
  // Targets still read an entry that is never updated, as one step past the time limit.
  const auto add_unlearnt = [&](Index state, Index action) {
    builder.add(mdp.states()[state], mdp.actions()[action], mdp.states()[state], Rational(1),
                experiment.entry(state), true);
  };
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (!variation.has(fault::max_over_illegal_actions) || mdp.is_terminal(state)) continue;
    for (Index action = 0; action < mdp.actions().size(); ++action) {
      if (!mdp.find_pair(state, action)) add_unlearnt(state, action);
    }
  }
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Index state = mdp.state_of(pair);
    if (goal.shape == Shape::by_pair ? !updated[pair] : !is_learnt(state)) {
      add_unlearnt(state, mdp.action_of(pair));
      continue;
    }
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const auto add = [&](Index next, const Rational& share, bool reads) {
        const bool is_fixed = reads && (reads_initial || !is_learnt(next));
        const Rational bonus = is_fixed ? experiment.discount * experiment.entry(next) : 0;
        builder.add(mdp.states()[state], mdp.actions()[mdp.action_of(pair)], mdp.states()[next],
                    Rational(share * mdp.probability(outcome)),
                    Rational(mdp.reward(outcome) + bonus), !reads || is_fixed);
      };
      if (outcome.terminated) {
        add(outcome.next_state, 1, variation.has(fault::terminal_bootstrapped));
        continue;
      }
      add(outcome.next_state, 1 - cut[state], true);
      if (cut[state] == 0) continue;
      if (variation.has(fault::bootstrap_from_reset_observation)) {
        for (const Index start : starts) add(start, cut[state] * restart[start], true);
      } else {
        add(state, cut[state], !variation.has(fault::truncation_as_termination));
      }
    }
  }
  return std::move(builder).build();
}

/// The fixed points of one model. With `proves`, they are exact where that is modest.
FixedRange solve_as_learnt(const Mdp& mdp, const Experiment& experiment, const LearningGoal& goal,
                           long digits, bool proves) {
  if (const auto& delta = experiment.minibatches.huber_delta) {
    return huber_fixed_range(mdp, experiment.discount, *delta, digits);
  }
  const Quantity quantity = goal.shape == Shape::by_state ? Quantity::v : Quantity::q;
  Question question{.discount = experiment.discount, .quantities = {quantity}};
  if (!goal.optimal) question.policy = experiment.policy;
  std::optional<Solution> solution;
  if (proves) solution = solve(mdp, question);
  question.digits = digits;
  if (!solution || solution->digits.value_or(digits) < digits) solution = solve(mdp, question);
  const std::vector<Enclosure> values = solution->values.at(quantity).enclosures();
  return {values, values, goal.optimal ? solution->control->chosen : std::vector<Index>{}};
}

FixedRange range_while_acting(const Experiment& experiment, const LearningGoal& goal,
                              const Policy& acting, long digits, bool proves) {
  const Mdp& mdp = *experiment.mdp;
  if (!has_known_fixed_point(experiment.variation)) {
    throw DomainError(
        "under this fault the learner solves no Bellman equation, and its fixed point is not "
        "computed; replay catches it");
  }
  Variation lasting = lasting_part(experiment.variation);
  if (!experiment.time_limit) lasting = apart_from_time_limit(lasting);
  if (lasting.empty() && std::ranges::all_of(updated_pairs(experiment, goal), std::identity())) {
    return solve_as_learnt(mdp, experiment, goal, digits, proves);
  }
  // A rounded share could close or open an interval of the Huber loss.
  const bool exactly = proves || experiment.minibatches.huber_delta;
  const bool reads_formulas =
      !mdp.is_exact() || (experiment.time_limit && mistakes_time_limit(experiment.variation) &&
                          !(acting.pool().is_exact() && experiment.required_start().is_exact()));
  if (exactly && reads_formulas) {
    throw InputError("this fixed point needs inputs without formulas; write fractions");
  }
  const Mdp learnt = model_as_learnt(experiment, goal, acting, exactly);
  FixedRange range = solve_as_learnt(learnt, experiment, goal, digits, proves);
  if (learnt.pair_count() == mdp.pair_count() || goal.shape == Shape::by_state) return range;

  // The entries of unavailable actions are dropped.
  FixedRange own{.chosen = std::vector<Index>(mdp.state_count())};
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Index state = mdp.state_of(pair);
    const Index place = *learnt.find_pair(state, mdp.action_of(pair));
    own.least.push_back(range.least[place]);
    own.greatest.push_back(range.greatest[place]);
    Index& chosen = own.chosen[state];
    if (pair == mdp.pairs(state)[0] || own.least[pair].lower > own.least[chosen].lower) {
      chosen = pair;
    }
  }
  return own;
}

}  // namespace

std::vector<bool> updated_pairs(const Experiment& experiment, const LearningGoal& goal) {
  return reachable_pairs(*experiment.mdp, acting_policy(experiment, goal), experiment.start,
                         experiment.time_limit);
}

bool has_known_fixed_point(const Variation& variation) {
  return apart_from_time_limit(lasting_part(variation))
      .without(fault::terminal_bootstrapped, fault::max_over_illegal_actions,
               fault::target_copy_wrong)
      .empty();
}

FixedRange fixed_range(const Experiment& experiment, const LearningGoal& goal) {
  if (experiment.minibatches.huber_delta && (!goal.optimal || goal.shape != Shape::by_pair)) {
    throw InputError(
        "the Huber fixed point is that of optimal action values; give --policy optimal, and a "
        "column for each state:action");
  }
  const Rational size = input_size(experiment);
  const long digits = 12 + (size == 0 ? 0 : std::max(0L, -magnitude_bits(size) / 3));
  const bool follows_result = goal.optimal && !experiment.behaviour && experiment.time_limit &&
                              mistakes_time_limit(experiment.variation);
  Policy acting = acting_policy(experiment, goal);
  std::vector<Index> chosen;
  for (int round = 0; round < most_greedy_rounds; ++round) {
    FixedRange range = range_while_acting(experiment, goal, acting, digits, false);
    if (!follows_result || range.chosen == chosen) return range;
    chosen = range.chosen;
    const Mdp& mdp = *experiment.mdp;
    const auto is_chosen = [&](Index pair) { return chosen[mdp.state_of(pair)] == pair; };
    acting = favouring(mdp, is_chosen, experiment.exploration);
  }
  throw DomainError("no greedy policy is stable under these rules; give the behaviour policy");
}

FixedRange dqn_fixed_range(const Experiment& experiment, long digits) {
  const LearningGoal goal{true, Shape::by_pair};
  return range_while_acting(experiment, goal, acting_policy(experiment, goal), digits, true);
}

}  // namespace rloracle
