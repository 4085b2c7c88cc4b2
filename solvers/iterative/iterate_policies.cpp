#include "rloracle/core/errors.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/iterative/clear_improvements.hpp"
#include "rloracle/iterative/iterate.hpp"
#include "rloracle/iterative/true_values.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {
namespace {

/// Moves each state that has an action with a proven positive advantage to its best one. Returns
/// how many there were.
std::size_t improve(const Mdp& mdp, const EnclosureVector& advantages, Policy& policy) {
  // Advantages that the enclosures cannot tell apart count as tied, and the first is taken.
  ExceedsBy is_better(advantages, 2 * advantages.radius());
  std::vector<Real> by_pair;
  std::size_t changed = 0;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    Index best = no_index;
    for (const Index pair : mdp.pairs(state)) {
      if (proven_sign(advantages, pair) <= 0) continue;
      if (best == no_index || is_better(pair, best)) best = pair;
    }
    if (best != no_index) ++changed;
    for (const Index pair : mdp.pairs(state)) {
      by_pair.push_back(best == no_index ? policy.pool().real(policy.pool_index(pair))
                                         : Real(Rational(pair == best ? 1 : 0)));
    }
  }
  if (changed > 0) policy = Policy::of_reals(mdp, by_pair);
  return changed;
}

/// Whether a policy that no action improves is optimal. Only at γ = 1 can it fail to be.
bool attains_optimum(const Mdp& mdp, const Question& question, const Solution& solution,
                     const Rational& error_bound, long digits) {
  if (solution.digits) return error_bound <= Accuracy::digits(digits).radius() / 2;
  if (question.discount < 1) return true;
  const Solution optimal = solve(mdp, {.discount = 1, .quantities = {Quantity::v}, .exact = true});
  return (optimal.values.at(Quantity::v) - solution.values.at(Quantity::v)).magnitude() == 0;
}

}  // namespace

IterationResult iterate_policies(const Mdp& mdp, const Question& question,
                                 const IterationSettings& settings) {
  if (!question.policy) throw InputError("policy iteration needs a policy to start from");
  if (settings.in_place || settings.initial) {
    throw InputError("policy iteration evaluates directly: it has no sweeps or initial values");
  }
  const long digits = question.digits.value_or(default_digits);
  require_well_formed(mdp, question);
  std::optional<EnclosureVector> optimum;
  const auto find_optimum = [&] {
    if (!optimum) optimum = iterative::true_values(mdp, question.discount, {}, digits);
  };
  // At γ = 1 this refuses a model in which improvements could go on to an infinite value.
  if (question.discount == 1) find_optimum();

  // Gains too small for the enclosures to show can add up over the steps of an episode.
  const long steps_bits = question.discount < 1 ? magnitude_bits(1 / (1 - question.discount)) : 64;
  const long working_digits = std::min(digits + 3 + steps_bits / 3, most_digits);
  Question current{.discount = question.discount,
                   .policy = question.policy,
                   .quantities = {Quantity::v, Quantity::advantage},
                   .exact = question.exact};
  // The first policy decides between fractions and digits.
  const bool has_digits =
      question.digits ||
      (!question.exact && (has_formulas(mdp, question) || solve(mdp, current).digits));
  if (has_digits) current.digits = working_digits;
  current.exact = current.exact || !has_digits;

  IterationResult result{IterationStatus::limit_reached};
  const std::size_t most = settings.steps.value_or(settings.limit);
  // What is clear by this margin, the enclosures below would decide in the same way.
  const Rational margin = has_digits ? 8 * power(10, -working_digits) : Rational(0);
  std::size_t changed = 0;
  if (iterative::improve_while_clear(mdp, question.discount, margin, most, *current.policy,
                                     result.changes)) {
    current.quantities = {Quantity::v};
    result.solution = solve(mdp, current);
    result.policy = current.policy;
    if (!settings.steps && current.exact) optimum = result.solution.values.at(Quantity::v);
  } else {
    do {
      if (changed > 0) result.changes.push_back(changed);
      report_progress("improving the policy", 0, 1);
      result.solution = solve(mdp, current);
      result.policy = current.policy;
      changed = improve(mdp, result.solution.values.at(Quantity::advantage), *current.policy);
    } while (changed > 0 && result.changes.size() < most);
  }

  result.iterations = result.changes.size();
  result.solution.values.erase(Quantity::advantage);
  EnclosureVector& v = result.solution.values.at(Quantity::v);
  find_optimum();
  result.error_bound = (v - *optimum).magnitude();
  if (settings.steps) {
    result.status = IterationStatus::iterate;
  } else if (changed == 0) {
    const bool is_optimal =
        attains_optimum(mdp, question, result.solution, *result.error_bound, digits);
    result.status = is_optimal ? IterationStatus::converged : IterationStatus::stalled;
    if (is_optimal && current.exact) result.error_bound = 0;
    if (is_optimal) v = widened_where_acting(mdp, centres(v), *result.error_bound);
  }
  if (result.solution.digits) result.solution.digits = digits;
  return result;
}

std::size_t policy_count(const Mdp& mdp, const Rational& discount, Policy policy) {
  const IterationSettings settings;
  std::vector<std::size_t> changes;
  if (iterative::improve_while_clear(mdp, discount, 0, settings.limit, policy, changes)) {
    return 1 + changes.size();
  }
  const IterationResult rest =
      iterate_policies(mdp, {.discount = discount, .policy = std::move(policy)}, settings);
  if (rest.status != IterationStatus::converged) {
    throw DomainError("policy iteration from that policy does not reach an optimal one");
  }
  return 1 + changes.size() + rest.changes.size();
}

}  // namespace rloracle
