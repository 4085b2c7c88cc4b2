// The limits of a policy's chain. P* is the Cesàro limit of Pᵗ, and S bounds the expected steps to
// the end or to the one reference state of a closed class. Every bound below comes from
//
//   |x - P* x| <= 2 S max |x - P x|,
//
// and docs/long-run.md gives the arguments in full.

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/verify/claims.hpp"
#include "rloracle/verify/graph.hpp"
#include "rloracle/verify/proposal.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle::verifier {
namespace {

bool can_end(const Mdp& mdp, Index pair) {
  return std::ranges::any_of(mdp.outcomes(pair), &Outcome::terminated);
}

bool are_copies(const Mdp& mdp, Index pair, Index other) {
  const auto fields = [](const Outcome& x) {
    return std::tuple(x.next_state, x.probability, x.reward, x.terminated);
  };
  return std::ranges::equal(mdp.outcomes(pair), mdp.outcomes(other), {}, fields, fields);
}

class LongRunProof {
 public:
  LongRunProof(const Golden& golden, const Policy& policy)
      : golden_(golden),
        mdp_(golden.model.mdp),
        policy_(policy),
        exact_(!golden.question.digits),
        class_of_(closed_class_of(mdp_, policy)),
        may_end_(mdp_.state_count()) {
    for (Index pair = 0; pair < mdp_.pair_count(); ++pair) {
      if (policy.takes(pair) && can_end(mdp_, pair)) may_end_[mdp_.state_of(pair)] = true;
    }
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (class_of_[state] == state) ++class_count_;
    }
    one_fate_ = class_count_ == 1 && std::ranges::count(may_end_, true) == 0;
    if (golden.certificate.contains("return_steps")) steps_ = witnessed_return_steps();
  }

  /// gain = P gain, gain + bias = r + P bias and bias + w = P w have one solution in gain and bias.
  void prove_average(Truth& truth) const {
    const Proposal gain = acting_only(proposed(golden_, Quantity::gain));
    const Proposal bias = acting_only(proposed(golden_, Quantity::bias));
    const Proposal w = acting_only(certified(golden_, "second_bias"));
    const Ball drift = largest_residual(gain, "gain = P gain",
                                        [&](Index state) { return next_mean(state, gain.x); });
    const Ball imbalance = largest_residual(bias, "the Bellman equation", [&](Index state) {
      return policy_value(mdp_, 1, policy_, state, bias.x) - gain.x[state];
    });
    const Ball offset = largest_residual(w, "the equation that centres the bias", [&](Index state) {
      return next_mean(state, w.x) - bias.x[state];
    });
    const Ball gain_error = Rational(2) * (steps_ * drift) + imbalance;
    const Ball bias_error = Rational(2) * (steps_ * (imbalance + gain_error)) + offset;
    truth.gain = widened(gain, gain_error);
    truth.v = widened(bias, bias_error);
    if (golden_.control)
      truth.is_optimal = optimal_pairs(truth, bias_error.is_zero() ? &w : nullptr);
  }

  /// Without closed classes, |length - x| <= length · the largest residual.
  [[nodiscard]] Balls episode_lengths() const {
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (class_of_[state]) object_at(mdp_, "episode_length", state, "it is infinite");
    }
    const Proposal length = acting_only(proposed(golden_, Quantity::episode_length));
    Greatest longest;
    const Ball residual = largest_residual(length, "length = 1 + P length", [&](Index state) {
      longest.offer(length.x[state]);
      return next_mean(state, length.x) + Ball::of(Rational(1));
    });
    if (!at_most(residual, Ball::of(fraction(1, 2)))) object(length.name, too_far);
    return widened(length, Rational(2) * (residual * longest.value()));
  }

  [[nodiscard]] Balls stationary() const {
    const std::optional<StateDistribution>& start = golden_.question.start;
    if (!start && !one_fate_) object("stationary", "it depends on question.start");
    const bool restarts = start && episodes_restart(*start);
    const Proposal visits = acting_only(certified(golden_, "long_run_visits"));
    require_proportionate(mdp_, 1, policy_, visits);
    Balls passing = visits.x;
    Balls staying(mdp_.state_count());
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (class_of_[state]) std::swap(passing[state], staying[state]);
    }
    const Balls arriving = inflow(mdp_, 1, policy_, passing);
    const Balls circling = inflow(mdp_, 1, policy_, staying);

    // By the class's own state; the states outside the classes share the last place.
    const auto group = [&](Index state) { return class_of_[state].value_or(mdp_.state_count()); };
    Balls totals(mdp_.state_count() + 1);
    Balls reached(mdp_.state_count() + 1);
    Ball residuals;
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (mdp_.is_terminal(state)) continue;
      const Ball entering = arriving[state] + (start ? Ball::of((*start)[state]) : Ball{});
      residuals +=
          checked_residual(golden_, visits, state, class_of_[state] ? circling[state] : entering,
                           "the balance of visits");
      totals[group(state)] += visits.x[state];
      reached[group(state)] += entering;
    }
    const Ball error = error_ball(visits, Rational(4) * ((steps_ + Ball{1}) * residuals));
    Balls shares(mdp_.state_count());
    for_each_state(mdp_, [&](Index state) {
      if (mdp_.is_terminal(state) || restarts == class_of_[state].has_value()) return;
      const Ball total = totals[group(state)] + error;
      if (total.lower_sign() <= 0) object_at(mdp_, visits.name, state, too_far);
      shares[state] = (visits.x[state] + error) * reciprocal(total);
      if (start && !restarts) shares[state] = shares[state] * (reached[group(state)] + error);
    });
    return shares;
  }

 private:
  [[nodiscard]] Ball next_mean(Index state, const Balls& x) const {
    return policy_next(mdp_, policy_, state, x);
  }

  [[nodiscard]] Proposal acting_only(Proposal proposal) const {
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (!mdp_.is_terminal(state) || proposal.x[state].is_zero()) continue;
      object_at(mdp_, proposal.name, state, "it must be 0, since the state has no actions");
    }
    return proposal;
  }

  [[nodiscard]] Ball largest_residual(const Proposal& proposal, std::string_view equation,
                                      const std::function<Ball(Index)>& image) const {
    Greatest residual;
    for_each_state(mdp_, [&](Index state) {
      if (mdp_.is_terminal(state)) return;
      residual.offer(checked_residual(golden_, proposal, state, image(state), equation));
    });
    return residual.value();
  }

  [[nodiscard]] Balls widened(const Proposal& proposal, const Ball& bound) const {
    Balls x = proposal.x;
    const Ball error = error_ball(proposal, bound);
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (!mdp_.is_terminal(state)) x[state] += error;
    }
    return x;
  }

  /// The references are where the witness is 0: at most one per class, and none outside them.
  [[nodiscard]] Ball witnessed_return_steps() const {
    const Proposal w = acting_only(certified(golden_, "return_steps"));
    std::vector<bool> stops(mdp_.state_count());
    std::vector<bool> has_reference(mdp_.state_count());
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      const std::optional<Index> home = class_of_[state];
      const bool is_reference = home && w.x[state].is_zero() && !has_reference[*home];
      if (is_reference) has_reference[*home] = true;
      stops[state] = is_reference || mdp_.is_terminal(state);
    }
    return witnessed_steps(mdp_, policy_, w, stops);
  }

  /// Whether all episodes from the start end. Otherwise none may.
  [[nodiscard]] bool episodes_restart(const StateDistribution& start) const {
    const std::vector<bool> occupied = occupied_states(mdp_, policy_, start, 1);
    bool ends = false;
    bool stays = false;
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      ends = ends ||
             (mdp_.is_terminal(state) ? start[state] != 0 : occupied[state] && may_end_[state]);
      stays = stays || (occupied[state] && class_of_[state]);
    }
    if (ends && (stays || golden_.question.average || std::ranges::count(occupied, true) == 0)) {
      object("stationary", "it is not defined for this question, in which episodes can end");
    }
    return ends;
  }

  /// The stated policy has the greatest gain, and then bias, if for every pair the first nonzero
  /// of three terms is negative (Puterman, Markov Decision Processes, theorem 10.1.6). `w` is given
  /// if it is exact.
  [[nodiscard]] std::vector<bool> optimal_pairs(const Truth& truth, const Proposal* w) const {
    std::vector<char> optimal(mdp_.pair_count());  // threads cannot share a vector<bool>
    for_each_state(mdp_, [&](Index state) {
      const IndexRange pairs = mdp_.pairs(state);
      const auto taken = std::ranges::find_if(pairs, [&](Index x) { return policy_.takes(x); });
      for (const Index pair : pairs) {
        Ball term;
        if (!are_copies(mdp_, pair, *taken)) {
          const bool keeps_gain = class_count_ == 0 || (one_fate_ && !can_end(mdp_, pair));
          if (!keeps_gain) term = expected_next(mdp_, pair, truth.gain) - truth.gain[state];
          if (term.is_zero()) {
            term = action_value(mdp_, 1, pair, truth.v) - truth.gain[state] - truth.v[state];
          }
          optimal[pair] = static_cast<char>(term.is_zero());
          if (term.upper_sign() < 0) continue;
          if (term.is_zero() && w != nullptr &&
              at_most(expected_next(mdp_, pair, w->x), w->x[state] + truth.v[state])) {
            continue;
          }
          object_at(
              mdp_, "policy", state,
              fmt::format("action {} {} better", quoted_text(mdp_.actions()[mdp_.action_of(pair)]),
                          exact_ ? "is" : "may be"));
        }
        optimal[pair] = 1;
      }
    });
    return {optimal.begin(), optimal.end()};
  }

  const Golden& golden_;
  const Mdp& mdp_;
  const Policy& policy_;
  bool exact_;
  std::vector<std::optional<Index>> class_of_;
  std::vector<bool> may_end_;
  Index class_count_ = 0;
  /// Every episode runs for ever in the one closed class, so the gain is the same everywhere.
  bool one_fate_ = false;
  /// S. An exact file has no residuals, and needs none.
  Ball steps_;
};

}  // namespace

void prove_long_run(const Golden& golden, const Policy& policy, Truth& truth) {
  const bool lengths = golden.values.contains(Quantity::episode_length);
  const bool shares = golden.values.contains(Quantity::stationary);
  if (!golden.question.average && !lengths && !shares) return;
  const LongRunProof proof(golden, policy);
  if (golden.question.average) proof.prove_average(truth);
  if (lengths) truth.episode_length = proof.episode_lengths();
  if (shares) truth.stationary = proof.stationary();
}

}  // namespace rloracle::verifier
