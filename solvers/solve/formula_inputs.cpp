// Why rounding the inputs is harmless. Let each be off by a relative ε, with its sign kept.
//
// Under a fixed policy, each expected number of visits and each long-run share is a ratio of sums
// of positive products of at most m = (states) transition and ending probabilities, by the
// matrix-tree theorem; discounting is one more way to end. With a horizon, m = (steps) factors
// make a path. No result takes more than 32 (m + 1) rounded factors, so each of its terms is off
// by a relative δ = 128 (m + 1) ε at most, however ill-conditioned the chain.
//
// With T expected steps and rewards up to R >= 1, the terms of a value add up to at most
// B = R (T + 1) in size. So v, q and J are off by δB, an advantage by 2δB, an occupancy by δT, a
// gradient by 6δTB, a natural gradient by 28δB, a variance by 3δB², a gain by δR and a share by δ:
// all by less than 32δB². Optimal values are maxima over policies, and so off by no more wherever
// one T serves all policies. At γ = 1 none does, and the ceiling takes its place.

#include "rloracle/solve/formula_inputs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/control/optimal.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/values/evaluation.hpp"
#include "rloracle/values/matrices.hpp"
#include "rloracle/values/occupancy.hpp"

namespace rloracle {
namespace {

constexpr long spare_digits = 3;
constexpr int most_ceiling_attempts = 4;

/// A list of what is proven, so that a new quantity is refused until it has its proof.
bool has_rounding_bound(const Question& question, Quantity quantity) {
  using enum Quantity;
  const auto among = [&](std::initializer_list<Quantity> list) {
    return std::ranges::find(list, quantity) != list.end();
  };
  if (question.average) return among({gain, objective, stationary, episode_length});
  return among({v, q, advantage, occupancy, objective, gradient, natural_gradient, variance,
                episode_length, stationary});
}

void require_rounding_bounds(const Question& question) {
  if (question.average && !question.policy) {
    throw DomainError(
        "with formulas in the input, the best average reward has no proven bound; give a policy, "
        "use a discount, or write the numbers as fractions");
  }
  for (const Quantity quantity : question.quantities) {
    if (has_rounding_bound(question, quantity)) continue;
    throw DomainError(fmt::format(
        "with formulas in the input, {} has no proven bound{}; choose others with --show{}, or "
        "write the numbers as fractions",
        info(quantity).name, question.average ? " under --average" : "",
        question.average ? " gain" : ""));
  }
}

Rational reward_bound(const Mdp& mdp) {
  Rational largest = 1;
  for (const Rational& reward : mdp.rewards().values()) largest = std::max(largest, abs(reward));
  return Rational(round_up(largest));
}

/// A T that serves every policy, if there is one. Gains and shares need none.
std::optional<Rational> steps_of_any_policy(const Question& question) {
  if (question.average) return Rational(0);
  if (question.horizon) return Rational(*question.horizon);
  if (question.discount < 1) return 1 / (1 - question.discount);
  return std::nullopt;
}

/// Bounds the expected steps to the end or to a closed class. A uniform start gives each of n
/// states the weight 1/n, and its visits add up to at most n times the largest.
Rational steps_of(const Mdp& mdp, const Policy& policy) {
  const Integer n = mdp.state_count();
  const StateDistribution everywhere(mdp.state_count(), fraction(1, n));
  const Occupancy visits = occupancy(mdp, policy, 1, everywhere, Accuracy::digits(1));
  return Rational(n * n * round_up(visits.finite_visits.magnitude()));
}

/// 32δB² / ε.
Rational amplification(const Mdp& mdp, const Question& question, const Rational& steps) {
  const Rational factors = Rational(question.horizon.value_or(0)) + mdp.state_count() + 1;
  return 32 * 128 * factors * power(reward_bound(mdp) * (steps + 1), 2);
}

/// Whether a ceiling u of the rounded model is one of the true model, with equality at the same
/// pairs. Rounding moves a backup by less than 8ε (R + max |u|), and not at all where the pair has
/// no formula, or pays nothing and leads only to states of the same u.
bool ceiling_survives(const Mdp& mdp, const Mdp& rounded, const EnclosureVector& ceiling,
                      const Rational& epsilon) {
  if (!ceiling.is_exact()) return false;
  const std::vector<Rational> u = ceiling.midpoints();
  const std::vector<Rational> backups = action_values(rounded, 1, ceiling).midpoints();
  const Rational needed = 8 * epsilon * (reward_bound(rounded) + ceiling.magnitude());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Rational& here = u[mdp.state_of(pair)];
    const auto is_exact = [&](const Outcome& outcome) {
      return mdp.probabilities().is_exact(outcome.probability) &&
             mdp.rewards().is_exact(outcome.reward);
    };
    const auto is_level = [&](const Outcome& outcome) {
      return mdp.reward(outcome) == 0 &&
             (outcome.terminated ? here == 0 : u[outcome.next_state] == here);
    };
    if (here - backups[pair] <= needed && !std::ranges::all_of(mdp.outcomes(pair), is_exact) &&
        !std::ranges::all_of(mdp.outcomes(pair), is_level)) {
      return false;
    }
  }
  return true;
}

Solution solve_rounded(const Mdp& rounded, const Question& question, bool may_cancel,
                       RationalSolver solver) {
  try {
    return solver(rounded, question, *question.digits);
  } catch (const CycleError& error) {
    if (!may_cancel) throw;
    throw DomainError(fmt::format(
        "{}. This was found with the formulas rounded, which can tip a cycle whose rewards cancel",
        error.what()));
  }
}

void widen_solution(const Mdp& mdp, const Rational& error, Solution& solution) {
  for (auto& [quantity, values] : solution.values) {
    if (info(quantity).shape == Shape::by_state && quantity != Quantity::stationary) {
      values = widened_where_acting(mdp, std::move(values), error);
    } else {
      values.widen(error);
    }
  }
  if (!solution.control) return;
  solution.control->loss_bound += error;
  const EnclosureVector& advantage = solution.values.at(Quantity::advantage);
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    solution.control->optimal[pair] =
        advantage.numerator(pair).sign() >= 0 ||
        mpz_cmpabs(advantage.numerator(pair), raw(advantage.scale(pair).radius)) <= 0;
  }
}

}  // namespace

Solution solve_formulas(const Mdp& mdp, const Question& question, long digits,
                        RationalSolver solver) {
  require_rounding_bounds(question);
  const std::optional<Rational> common_steps = steps_of_any_policy(question);
  const bool needs_ceiling = !common_steps && !question.policy;
  Question finer = question;
  finer.digits = digits + spare_digits;
  if (!question.policy) finer.quantities.insert({Quantity::v, Quantity::advantage});

  Rational gain = amplification(mdp, question, common_steps.value_or(1'000'000));
  for (int failed_ceilings = 0;;) {
    const Accuracy accuracy = Accuracy::digits(*finer.digits);
    const long bits = *accuracy.bits + magnitude_bits(gain) + 2;
    const Rational epsilon = power(2, -bits);
    const Mdp rounded = mdp.rounded(bits);
    const Question near = rounded_question(mdp, finer, bits);
    Solution solution = solve_rounded(rounded, near, !common_steps && !mdp.is_exact(), solver);

    Rational steps = common_steps ? *common_steps
                     : near.policy
                         ? steps_of(rounded, *near.policy)
                         : steps_of(rounded, Policy::deterministic(mdp, solution.control->chosen));
    if (question.quantities.contains(Quantity::episode_length)) {
      steps = std::max(steps, solution.values.at(Quantity::episode_length).magnitude());
    }
    if (const Rational needed = amplification(rounded, question, steps); needed > 2 * gain) {
      gain = needed;
      continue;
    }
    Rational error = accuracy.radius();
    if (needs_ceiling) {
      // v* lies between the chosen policy's value and the ceiling; an advantage feels that twice.
      const std::optional<EnclosureVector>& ceiling = solution.control->ceiling;
      if (ceiling) {
        error += 2 * ((*ceiling - solution.values.at(Quantity::v)).magnitude() +
                      solution.control->loss_bound);
      }
      if (!ceiling || !ceiling_survives(mdp, rounded, *ceiling, epsilon) ||
          2 * error > Accuracy::digits(digits).radius()) {
        if (++failed_ceilings == most_ceiling_attempts) {
          throw DomainError(
              "at discount 1 a cycle's rewards cancel, or nearly so, and with formulas in the "
              "input v* cannot be proven finite; use a discount below 1 or --horizon");
        }
        *finer.digits += 50L << failed_ceilings;
        gain *= power(2, 64L << failed_ceilings);
        continue;
      }
    }
    widen_solution(mdp, error, solution);
    std::erase_if(solution.values,
                  [&](const auto& entry) { return !question.quantities.contains(entry.first); });
    solution.digits = digits;
    return solution;
  }
}

}  // namespace rloracle
