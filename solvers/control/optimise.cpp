#include "rloracle/control/optimise.hpp"

#include <algorithm>

#include "rloracle/control/proposal.hpp"
#include "rloracle/control/reachability.hpp"

namespace rloracle::control {
namespace {

void measure_residual(Estimate& estimate) {
  estimate.residual = (gather(estimate.q, estimate.best) - estimate.v).magnitude();
  if (estimate.chosen == estimate.best) return;
  estimate.residual =
      std::max(estimate.residual, (gather(estimate.q, estimate.chosen) - estimate.v).magnitude());
}

void set_values(const DecisionProblem& problem, Estimate& estimate, EnclosureVector v) {
  estimate.v = std::move(v);
  estimate.q = problem.backup(estimate.v);
  estimate.best = best_rows(problem.choices, estimate.q);
}

/// The states from which the policy never ends, or nothing if there are none.
std::vector<bool> endless_states(const DecisionProblem& problem, const std::vector<Index>& chosen) {
  const auto ends = [&](Index row) { return row == no_index || problem.choices.may_end[row]; };
  if (std::ranges::all_of(chosen, ends)) return {};
  std::vector<bool> endless = never_ending(problem.choices, problem.transitions.pattern(), chosen);
  return std::ranges::count(endless, true) > 0 ? endless : std::vector<bool>{};
}

/// Evaluates the policy, and switches every action that is proven worse than another. Returns
/// whether any was.
bool improve_by_engine(const DecisionProblem& problem, Estimate& estimate,
                       const Accuracy& accuracy) {
  set_values(problem, estimate, centres(problem.evaluate(estimate.chosen, accuracy)));
  ExceedsBy is_better(estimate.q, 2 * accuracy.radius());
  bool switched = false;
  for (Index state = 0; state < estimate.chosen.size(); ++state) {
    Index& chosen = estimate.chosen[state];
    if (chosen == estimate.best[state] || !is_better(estimate.best[state], chosen)) continue;
    chosen = estimate.best[state];
    switched = true;
  }
  if (auto endless = endless_states(problem, estimate.chosen); !endless.empty()) {
    throw EndlessGain(std::move(endless));
  }
  return switched;
}

bool correct_in_doubles(const DecisionProblem& problem, Proposer& proposer, Estimate& estimate,
                        long bits) {
  constexpr double hopeless = -1e100;
  const long unit = magnitude_bits(estimate.residual);
  const bool at_zero = estimate.v.scales().size() == 1 && estimate.v.magnitude() == 0;
  const EnclosureVector shifted =
      at_zero ? EnclosureVector() : estimate.q - gather(estimate.v, problem.choices.owners());
  const EnclosureVector& advantages = at_zero ? estimate.q : shifted;
  std::vector<double> rewards(advantages.size());
  for (Index row = 0; row < rewards.size(); ++row) {
    rewards[row] = std::max(approximate(advantages, row, -unit), hopeless);
  }
  std::vector<Index> chosen = estimate.chosen;
  const std::vector<double> correction =
      proposer.propose(std::move(rewards), chosen, std::scalbln(0.5, -bits - unit));
  if (correction.empty() || !endless_states(problem, chosen).empty()) return false;
  estimate.chosen = std::move(chosen);
  EnclosureVector change = from_doubles(correction, unit, bits + 6);
  set_values(problem, estimate, at_zero ? std::move(change) : estimate.v + change);
  return true;
}

/// Corrects for as long as each correction gains four bits. True if the goal was reached.
bool improve_in_doubles(const DecisionProblem& problem, Proposer& proposer, Estimate& estimate,
                        long bits) {
  const Rational goal = power(2, -bits);
  while (estimate.residual > goal) {
    const Rational before = estimate.residual;
    if (!correct_in_doubles(problem, proposer, estimate, bits)) return false;
    measure_residual(estimate);
    if (estimate.residual > std::max(goal, before / 16)) return false;
  }
  return true;
}

}  // namespace

Estimate::Estimate(const DecisionProblem& problem, std::vector<Index> first_policy)
    : chosen(std::move(first_policy)),
      v(problem.choices.state_count()),
      q(problem.rewards),
      best(best_rows(problem.choices, q)) {
  if (chosen.empty()) chosen = best;
  measure_residual(*this);
}

void refine(const DecisionProblem& problem, Estimate& estimate, long bits) {
  constexpr int most_failures = 3;
  Proposer proposer(problem);
  for (int failures = 0; estimate.residual > power(2, -bits); ++failures) {
    if (failures < most_failures && improve_in_doubles(problem, proposer, estimate, bits)) return;
    // If nothing is switched, errors of 2^-(bits + 3) leave a residual of at most four times that.
    improve_by_engine(problem, estimate, Accuracy{bits + 3});
    measure_residual(estimate);
  }
}

bool refine_in_doubles(const DecisionProblem& problem, Estimate& estimate, long bits) {
  Proposer proposer(problem);
  return improve_in_doubles(problem, proposer, estimate, bits);
}

void make_exact(const DecisionProblem& problem, Estimate& estimate, double size_limit) {
  refine(problem, estimate, 64 - std::min(magnitude_bits(estimate.residual), 0L));
  while (improve_by_engine(problem, estimate, Accuracy{.size_limit = size_limit})) {
  }
  estimate.residual = 0;
}

}  // namespace rloracle::control
