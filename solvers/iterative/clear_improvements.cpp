#include "rloracle/iterative/clear_improvements.hpp"

#include <algorithm>

#include "rloracle/control/choices.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/values/evaluation.hpp"

namespace rloracle::iterative {
namespace {

constexpr long cut_bits = 50;

/// A row for each pair, of its probabilities times the factor, each cut to `cut_bits` places.
template <class ColumnOf>
SparseMatrix cut_matrix(const Mdp& mdp, const Rational& factor, Index columns, ColumnOf column_of) {
  const auto scale = static_cast<Word>(round_down(factor * power(2, cut_bits)));
  std::vector<Word> weights;
  Integer weight;
  for (const Rational& chance : mdp.probabilities().values()) {
    set_product(weight, mpq_numref(raw(chance)), scale);
    mpz_fdiv_q(raw(weight), raw(weight), mpq_denref(raw(chance)));
    weights.push_back(static_cast<Word>(weight));
  }
  RowCollector<Word> rows(columns);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      const Index column = column_of(outcome);
      if (column == no_index || weights[outcome.probability] == 0) continue;
      rows.add(column, weights[outcome.probability]);
    }
    rows.end_row(Word{1} << cut_bits);
  }
  return std::move(rows).build();
}

control::DecisionProblem cut_problem(const Mdp& mdp, const Rational& discount) {
  control::Choices choices{{0}};
  for (Index state = 0; state < mdp.state_count(); ++state) {
    choices.first_row.push_back(*mdp.pairs(state).end());
  }
  const auto successor = [](const Outcome& x) { return x.terminated ? no_index : x.next_state; };
  const auto paid = [](const Outcome& x) { return x.reward; };
  return {std::move(choices), cut_matrix(mdp, discount, mdp.state_count(), successor),
          apply(cut_matrix(mdp, 1, mdp.rewards().size(), paid),
                over_one_denominator(mdp.rewards().values()))};
}

/// How far a policy's v and q can be from those of the cut problem. A row of k outcomes loses less
/// than k + 2 units: one is for the discount, and one for the fractions that stand in for formulas.
/// With T = 1 / (1 - γ), that moves a backup by (k + 2) R (T + 1) units, and a value T times as
/// far.
Rational cutting_error(const Mdp& mdp, const Rational& discount) {
  std::size_t outcomes = 0;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    outcomes = std::max(outcomes, mdp.outcomes(pair).size());
  }
  Rational reward;
  for (const Rational& x : mdp.rewards().values()) reward = std::max(reward, abs(x));
  const Rational steps = 1 / (1 - discount);
  return (outcomes + 2) * reward * (steps + 1) * steps * power(2, -cut_bits);
}

/// By state: the pair that the policy takes. Empty if it mixes some.
std::vector<Index> only_choices(const Mdp& mdp, const Policy& policy) {
  std::vector<Index> chosen(mdp.state_count(), no_index);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (policy.takes(pair) && std::exchange(chosen[mdp.state_of(pair)], pair) != no_index)
      return {};
  }
  return chosen;
}

}  // namespace

bool improve_while_clear(const Mdp& mdp, const Rational& discount, const Rational& margin,
                         std::size_t most, Policy& policy, std::vector<std::size_t>& changes) {
  if (discount == 1) return false;
  const control::DecisionProblem problem = cut_problem(mdp, discount);
  const Rational error = cutting_error(mdp, discount);
  const Accuracy accuracy{std::max(2 - magnitude_bits(error), 0L)};
  const Rational least_lead = margin + 2 * error;
  while (changes.size() < most) {
    report_progress("improving the policy", 0, 1);
    const std::vector<Index> chosen = only_choices(mdp, policy);
    const EnclosureVector v = chosen.empty() ? state_values(mdp, policy, discount, accuracy)
                                             : problem.evaluate(chosen, accuracy);
    const EnclosureVector q = problem.backup(v);
    const std::vector<Index> best = control::best_rows(problem.choices, q);
    const std::vector<bool> near =
        control::rows_near_best(problem.choices, q, best, least_lead + 2 * q.radius());
    // A policy that mixes in the best action gains less than its lead.
    EnclosureVector gains = gather(q, best) - v;
    gains.widen(least_lead);
    std::vector<bool> moves(mdp.state_count());
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      const Index state = mdp.state_of(pair);
      if (pair == best[state]) continue;
      if (near[pair] || (policy.takes(pair) && proven_sign(gains, state) <= 0)) return false;
      if (policy.takes(pair)) moves[state] = true;
    }
    const std::size_t changed = std::ranges::count(moves, true);
    if (changed == 0) return true;
    policy = Policy::deterministic(mdp, best);
    changes.push_back(changed);
  }
  return false;
}

}  // namespace rloracle::iterative
