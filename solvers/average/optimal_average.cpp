// As γ rises to 1, an action's advantage over a policy is a series in 1 - γ whose first terms are
//
//   P gain - gain,    r + P bias - gain - bias,    P w - bias - w,    where w = P w - bias.
//
// Switching to actions whose first nonzero term is positive improves the policy at every γ near 1,
// so it cannot cycle; when none is left, the gain and then the bias are the greatest there are
// (Veinott 1969; Puterman, Markov Decision Processes, chapter 10).

#include "rloracle/average/optimal_average.hpp"

#include <algorithm>

#include "rloracle/control/optimise.hpp"
#include "rloracle/linear/solve.hpp"
#include "rloracle/values/long_run.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {
namespace {

/// The bits that enclosures carry beyond the gaps that they are to decide.
constexpr long guard_bits = 64;
/// Denominator bits, over all states, that are worth spending to exclude actions.
constexpr double affordable_size = 1e7;

/// A policy's values, and how each pair compares with it.
struct Appraisal {
  LongRun chain;
  GainAndBias values;
  /// By pair: the first and second terms.
  EnclosureVector gain_terms;
  EnclosureVector bias_terms;
};

/// Where exact policy iteration stops.
struct Standstill {
  GainAndBias values;
  /// Whether it would stop at this policy from any start. That is so if every other pair has a
  /// negative term, and in a closed class one of the first two: the classes then fix w.
  bool is_only_end;
};

class AverageSearch {
 public:
  /// Starts from the policy that doubles propose at a discount near 1.
  explicit AverageSearch(const Mdp& mdp)
      : mdp_(mdp), problem_(control::DecisionProblem::of(mdp, 1)) {
    const auto discounted = control::DecisionProblem::of(mdp, 1 - power(2, -16));
    control::Estimate estimate(discounted);
    control::refine(discounted, estimate, 24 - magnitude_bits(estimate.residual));
    chosen_ = std::move(estimate.chosen);
  }

  /// Policy iteration on enclosures, which takes what it cannot tell apart for a tie. That may
  /// cycle, so it gives up in the end; nothing rests on where it stops.
  Appraisal approach(const Accuracy& accuracy) {
    constexpr int most_rounds = 200;
    for (int round = 0;; ++round) {
      Appraisal now = appraise(accuracy);
      std::vector<bool> tied(mdp_.pair_count(), true);
      if (round == most_rounds || !improve_gain_or_bias(now, tied)) return now;
    }
  }

  /// The optimum, if every other action is proven worse by more than the margin, or is a copy.
  [[nodiscard]] std::optional<AverageOptimum> if_decided(Appraisal& now,
                                                         const Rational& margin) const {
    const auto raised = [&](EnclosureVector terms) {
      terms.widen(margin);
      return terms;
    };
    const EnclosureVector gain_terms = raised(now.gain_terms);
    const EnclosureVector bias_terms = raised(now.bias_terms);
    const bool always_ends = now.chain.structure().closed_classes.size() == 0;
    std::vector<bool> optimal(mdp_.pair_count());
    for (Index pair = 0; pair < mdp_.pair_count(); ++pair) {
      optimal[pair] = have_same_outcomes(pair, chosen_[mdp_.state_of(pair)]);
      if (optimal[pair]) continue;
      const bool keeps_gain =
          always_ends || (now.chain.has_one_fate() && !problem_.choices.may_end[pair]);
      if (proven_sign(keeps_gain ? bias_terms : gain_terms, pair) >= 0) return std::nullopt;
    }
    return AverageOptimum{
        std::move(now.values.gain), std::move(now.values.bias), {std::move(optimal), chosen_, 0}};
  }

  /// For any h, no policy earns more per step than the largest r + P h - h, or 0 by ending.
  [[nodiscard]] std::optional<AverageOptimum> if_gain_is_pinned(const Appraisal& now,
                                                                const Accuracy& accuracy) const {
    const EnclosureVector h = centres(now.values.bias);
    const EnclosureVector rises = problem_.backup(h) - spread_to_pairs(mdp_, h);
    const std::vector<Index> best = control::best_rows({{0, mdp_.pair_count()}, {}}, rises);
    Rational ceiling = rises[best[0]].upper;
    if (std::ranges::count(problem_.choices.may_end, true) > 0 && ceiling < 0) ceiling = 0;
    EnclosureVector gain = scaled_sum(ceiling, one_per_step(mdp_), EnclosureVector(h.size()));
    const Rational loss = (gain - now.values.gain).magnitude();
    if (loss > accuracy.radius()) return std::nullopt;
    return AverageOptimum{widened_where_acting(mdp_, now.values.gain, loss),
                          std::nullopt,
                          {std::vector<bool>(mdp_.pair_count(), true), chosen_, loss}};
  }

  /// Works on a copy, so that a refusal for size leaves the policy as it was.
  [[nodiscard]] AverageOptimum exactly(double size_limit) const {
    AverageSearch search = *this;
    std::vector<bool> optimal(mdp_.pair_count(), true);
    auto [values, is_only_end] = search.iterate(size_limit, optimal);
    // The optimal actions do not depend on the path so far, so a search from the first of them
    // gives one policy, whatever the doubles proposed.
    const std::vector<Index> found = search.chosen_;
    for (Index pair = mdp_.pair_count(); !is_only_end && pair-- > 0;) {
      if (optimal[pair]) search.chosen_[mdp_.state_of(pair)] = pair;
    }
    std::vector<bool> allowed = optimal;
    if (search.chosen_ != found) values = search.iterate(size_limit, allowed).values;
    return {std::move(values.gain),
            std::move(values.bias),
            {std::move(optimal), std::move(search.chosen_), 0}};
  }

 private:
  [[nodiscard]] EnclosureVector change_over_step(const EnclosureVector& x) const {
    return apply(problem_.transitions, x) - spread_to_pairs(mdp_, x);
  }

  [[nodiscard]] Appraisal appraise(const Accuracy& accuracy) const {
    LongRun chain(mdp_, Policy::deterministic(mdp_, chosen_), accuracy);
    GainAndBias values(chain, gather(problem_.rewards, chosen_));
    EnclosureVector gain_terms = change_over_step(values.gain);
    EnclosureVector bias_terms =
        problem_.backup(values.bias) - spread_to_pairs(mdp_, values.gain + values.bias);
    return {std::move(chain), std::move(values), std::move(gain_terms), std::move(bias_terms)};
  }

  /// In each state, switches to the tied pair with the largest term, if that is proven positive.
  /// Pairs with a term of either proven sign are tied no longer.
  bool improve(const EnclosureVector& terms, std::vector<bool>& tied) {
    ExceedsBy exceeds(terms, 0);
    bool switched = false;
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      Index best = no_index;
      for (const Index pair : mdp_.pairs(state)) {
        if (!tied[pair]) continue;
        const int sign = proven_sign(terms, pair);
        tied[pair] = sign == 0;
        if (sign > 0 && (best == no_index || exceeds(pair, best))) best = pair;
      }
      if (best == no_index) continue;
      chosen_[state] = best;
      switched = true;
    }
    return switched;
  }

  bool improve_gain_or_bias(const Appraisal& now, std::vector<bool>& tied) {
    return improve(now.gain_terms, tied) || improve(now.bias_terms, tied);
  }

  /// Exact policy iteration among the allowed pairs. Leaves those whose first two terms are 0.
  Standstill iterate(double size_limit, std::vector<bool>& allowed) {
    const auto acting_states =
        std::ranges::count_if(chosen_, [](Index x) { return x != no_index; });
    for (;;) {
      Appraisal now = appraise({.size_limit = size_limit});
      std::vector<bool> tied = allowed;
      if (improve_gain_or_bias(now, tied)) continue;
      std::vector<bool> still_tied = tied;
      if (std::ranges::count(tied, true) > acting_states) {
        const EnclosureVector minus_w = now.chain.deviation(now.values.bias);
        const EnclosureVector terms =
            spread_to_pairs(mdp_, minus_w - now.values.bias) - apply(problem_.transitions, minus_w);
        if (improve(terms, still_tied)) continue;
      }
      for (const Index state : now.chain.structure().closed_classes.target) {
        for (const Index pair : mdp_.pairs(state)) still_tied[pair] = tied[pair];
      }
      allowed = std::move(tied);
      return {std::move(now.values), std::ranges::count(still_tied, true) == acting_states};
    }
  }

  [[nodiscard]] bool have_same_outcomes(Index pair, Index other) const {
    return std::ranges::equal(
        mdp_.outcomes(pair), mdp_.outcomes(other), [](const Outcome& x, const Outcome& y) {
          return x.next_state == y.next_state && x.probability == y.probability &&
                 x.reward == y.reward && x.terminated == y.terminated;
        });
  }

  const Mdp& mdp_;
  control::DecisionProblem problem_;
  std::vector<Index> chosen_;
};

}  // namespace

long deciding_digits(std::optional<long> digits_asked) {
  return std::max(digits_asked.value_or(0), 30L);
}

AverageOptimum optimal_average(const Mdp& mdp, const Accuracy& accuracy,
                               std::optional<long> digits_asked, bool needs_bias) {
  AverageSearch search(mdp);
  const long digits = deciding_digits(digits_asked);
  const long bits = std::max(accuracy.bits.value_or(0), *Accuracy::digits(digits).bits);
  Appraisal rough = search.approach({bits + guard_bits});
  if (accuracy.is_exact()) return search.exactly(accuracy.size_limit);
  if (auto optimum = search.if_decided(rough, power(10, -digits))) return std::move(*optimum);
  std::optional<AverageOptimum> pinned = search.if_gain_is_pinned(rough, accuracy);
  try {
    return search.exactly(pinned && !needs_bias ? affordable_size : accuracy.size_limit);
  } catch (const TooLarge&) {
    if (pinned && !needs_bias) return std::move(*pinned);
    throw LimitError(
        std::string("some actions tie or nearly tie, which only fractions can settle, and those "
                    "would not fit in memory") +
        (pinned ? "; the optimal gain needs none, so ask `solve` for it alone with --show gain"
                : "; use a discount near 1 in place of --average"));
  }
}

}  // namespace rloracle
