#include "rloracle/control/undiscounted.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/control/optimise.hpp"
#include "rloracle/control/quotient.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/values/matrices.hpp"
#include "rloracle/values/total_reward.hpp"

namespace rloracle::control {
namespace {

class TotalReward {
 public:
  explicit TotalReward(const Mdp& mdp)
      : mdp_(mdp), whole_(DecisionProblem::of(mdp, 1)), quotient_(mdp, whole_) {}

  Optimum solve(const Accuracy& accuracy) const {
    Estimate estimate(quotient_.problem, policy_that_ends());
    try {
      // Ties that can cycle or dawdle hinder an enclosure. Short fractions settle them soonest;
      // failing that, more bits tell most ties from small gaps.
      if (!accuracy.is_exact()) {
        if (auto optimum = enclose(estimate, *accuracy.bits, Effort::doubles))
          return std::move(*optimum);
        if (!make_modestly_exact(estimate)) {
          const long bits = std::max(2 * *accuracy.bits, 128L);
          if (auto optimum = enclose(estimate, bits, Effort::any)) return std::move(*optimum);
        }
      }
      if (estimate.residual != 0) make_exact(quotient_.problem, estimate, accuracy.size_limit);
    } catch (const EndlessGain& gain) {
      refuse(gain.states, "a policy can gain reward for ever");
    }
    Optimum optimum = exact_optimum(estimate);
    if (!accuracy.is_exact()) optimum.control.ceiling = optimum.v;
    return optimum;
  }

 private:
  enum class Effort { doubles, any };

  [[nodiscard]] bool make_modestly_exact(Estimate& estimate) const {
    try {
      Estimate attempt = estimate;  // one that is cut short has no valid residual
      make_exact(quotient_.problem, attempt, modest_size);
      estimate = std::move(attempt);
      return true;
    } catch (const TooLarge&) {
      return false;
    }
  }

  /// Names the marked states, and all that can reach them.
  [[noreturn]] void refuse(std::vector<bool> states, std::string_view reason) const {
    mark_states_leading_to(whole_.choices, whole_.transitions.pattern(), states);
    throw CycleError(fmt::format("at discount 1 {}: v* is infinite or undefined in {}. {}", reason,
                                 name_some(mdp_.states(), marked_indices(states)), endless_remedy));
  }

  [[nodiscard]] std::vector<Index> policy_that_ends() const {
    const DecisionProblem& problem = quotient_.problem;
    std::vector<Index> chosen(mdp_.state_count(), no_index);
    choose_toward_end(problem.choices, problem.transitions.pattern(),
                      std::vector<bool>(quotient_.pair_of.size(), true), chosen,
                      problem.transitions.doubles());
    std::vector<Index> trapped;
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (!mdp_.is_terminal(state) && chosen[quotient_.image[state]] == no_index) {
        trapped.push_back(state);
      }
    }
    if (trapped.empty()) return chosen;
    throw DomainError(fmt::format(
        "at discount 1 v* is infinite or undefined in {}: from there every policy collects nonzero "
        "rewards without ever ending. {}",
        name_some(mdp_.states(), trapped), endless_remedy));
  }

  /// A policy of allowed pairs that ends where they can, and elsewhere settles in a loop that pays
  /// nothing, in a state where `may_settle` holds.
  [[nodiscard]] std::vector<Index> settling_policy(const std::vector<bool>& allowed,
                                                   const std::vector<bool>& may_settle) const {
    // Without such a loop there is nowhere to settle, so any progress ends surely.
    std::vector<Index> chosen =
        quotient_.loops.empty()
            ? std::vector<Index>(mdp_.state_count(), no_index)
            : choose_sure_end(whole_.choices, whole_.transitions.pattern(), allowed);
    choose_toward_end(whole_.choices, whole_.transitions.pattern(), allowed, chosen);
    if (quotient_.loops.empty()) return chosen;
    for (const Index pair : marked_indices(quotient_.loops.stays)) {
      const Index state = mdp_.state_of(pair);
      if (may_settle[state] && chosen[state] == no_index) chosen[state] = pair;
    }
    choose_toward_end(whole_.choices, whole_.transitions.pattern(), allowed, chosen);
    return chosen;
  }

  [[nodiscard]] Optimum exact_optimum(const Estimate& estimate) const {
    EnclosureVector v = gather(estimate.v, quotient_.image);
    const EnclosureVector q = whole_.backup(v);
    std::vector<bool> tight = rows_near_best(whole_.choices, q, best_rows(whole_.choices, q), 0);

    // After n steps any policy has earned at most v - E[v(S_n)]. One that never ends and loses
    // only a finite amount stays in an end component of tight pairs, so v >= 0 there bounds it.
    const EndComponents cycles =
        end_components(whole_.choices, whole_.transitions.pattern(), tight);
    std::vector<bool> swings(v.size());
    std::vector<bool> is_zero(v.size());
    for (Index state = 0; state < v.size(); ++state) {
      swings[state] = cycles.leader[state] != no_index && v.numerator(state).sign() < 0;
      is_zero[state] = v.numerator(state).sign() == 0;
    }
    if (std::ranges::count(swings, true) > 0) {
      refuse(swings,
             "a cycle whose rewards cancel on average competes with ending, and its sum "
             "has no limit");
    }
    std::vector<Index> chosen = settling_policy(tight, is_zero);
    return {std::move(v), {std::move(tight), std::move(chosen), 0}};
  }

  /// A t with t >= 1/2 + P t on each of these rows, under which every policy ends.
  [[nodiscard]] std::optional<EnclosureVector> step_bound(const std::vector<bool>& allowed,
                                                          Effort effort) const {
    const DecisionProblem& problem = quotient_.problem;
    const std::vector<Index> rows = marked_indices(allowed);
    Choices choices;
    for (const Index first : problem.choices.first_row) {
      choices.first_row.push_back(Index(std::ranges::lower_bound(rows, first) - rows.begin()));
    }
    for (const Index row : rows) choices.may_end.push_back(problem.choices.may_end[row]);
    const DecisionProblem longest{
        std::move(choices), problem.transitions.select(rows),
        gather(over_one_denominator(std::vector<Rational>{1}), std::vector<Index>(rows.size()))};
    Estimate steps(longest);
    const bool has_ties =
        rows.size() + std::ranges::count(steps.chosen, no_index) > steps.chosen.size();
    if (has_ties && effort == Effort::doubles && !refine_in_doubles(longest, steps, 1)) return {};
    refine(longest, steps, 1);
    return std::move(steps.v);
  }

  /// With residual δ and t from the rows within a gap g of the best, u = v + 3 δ t has a backup
  /// strictly below itself: on those rows by t's margin, and on the others once 4 δ max t < g.
  /// Likewise v - 2 δ t is below the chosen policy's values. Empty if those rows can cycle.
  [[nodiscard]] std::optional<Optimum> enclose(Estimate& estimate, long bits, Effort effort) const {
    const DecisionProblem& problem = quotient_.problem;
    const Rational gap = power(2, -bits);
    for (long residual_bits = bits + 12;;) {
      refine(problem, estimate, residual_bits);
      const std::vector<bool> near =
          rows_near_best(problem.choices, estimate.q, estimate.best, gap);
      if (!end_components(problem.choices, problem.transitions.pattern(), near).empty()) return {};
      const std::optional<EnclosureVector> t = step_bound(near, effort);
      if (!t) return {};
      const Rational slack = 3 * power(2, -residual_bits);
      const Rational error = slack * t->magnitude();
      if (2 * error < gap) {
        prefer_leaving_loops(estimate, power(2, -residual_bits));
        return enclosed_optimum(estimate, scaled_sum(slack, *t, estimate.v), error);
      }
      residual_bits += magnitude_bits(error / gap) + 3;
    }
  }

  /// Where a way out is as good as stopping, up to the residual, the policy takes it.
  void prefer_leaving_loops(Estimate& estimate, const Rational& residual) const {
    for (Index state = 0; state < estimate.chosen.size(); ++state) {
      Index& chosen = estimate.chosen[state];
      if (chosen == no_index || quotient_.pair_of[chosen] != no_index) continue;
      const Rational least = estimate.v[state].lower - residual;
      for (const Index row : quotient_.problem.choices.rows(state)) {
        if (quotient_.pair_of[row] != no_index && estimate.q[row].lower >= least) chosen = row;
      }
    }
  }

  [[nodiscard]] Optimum enclosed_optimum(const Estimate& estimate, const EnclosureVector& ceiling,
                                         const Rational& error) const {
    std::vector<bool> allowed = quotient_.loops.stays;
    std::vector<bool> stops(mdp_.state_count());
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      const Index row = estimate.chosen[quotient_.image[state]];
      if (row == no_index) continue;
      stops[state] = quotient_.pair_of[row] == no_index;
      if (!stops[state]) allowed[quotient_.pair_of[row]] = true;
    }
    EnclosureVector v = gather(estimate.v, quotient_.image);
    const EnclosureVector q = whole_.backup(v);
    return {widened_where_acting(mdp_, std::move(v), error),
            {rows_near_best(whole_.choices, q, best_rows(whole_.choices, q), 2 * error),
             settling_policy(allowed, stops), 2 * error, gather(ceiling, quotient_.image)}};
  }

  const Mdp& mdp_;
  DecisionProblem whole_;
  Quotient quotient_;
};

}  // namespace

Optimum optimal_total_reward(const Mdp& mdp, const Accuracy& accuracy) {
  return TotalReward(mdp).solve(accuracy);
}

}  // namespace rloracle::control
