// Values and occupancies without a horizon: each solves a linear system, so a residual and a bound
// on the inverse prove it. docs/golden-files.md gives the arguments in full.

#include <fmt/format.h>

#include "rloracle/format/layout.hpp"
#include "rloracle/verify/claims.hpp"
#include "rloracle/verify/graph.hpp"
#include "rloracle/verify/proposal.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle::verifier {
namespace {

class CertificateProof {
 public:
  CertificateProof(const Golden& golden, const Policy& policy)
      : golden_(golden),
        mdp_(golden.model.mdp),
        discount_(golden.question.discount),
        policy_(policy),
        exact_(!golden.question.digits),
        closed_(discount_ == 1 ? in_closed_class(mdp_, policy)
                               : std::vector<bool>(mdp_.state_count())) {
    require_idle_closed_classes();
    if (!exact_) steps_ = discount_ == 1 ? steps_to_rest() : Ball::of(1 / (1 - discount_));
  }

  /// |v_π - x| <= steps · the largest residual, given that x is right where nothing moves.
  [[nodiscard]] Balls policy_values(const Proposal& v) const {
    require_zero_at_rest(v);
    Greatest residual;
    for_each_state(mdp_, [&](Index state) {
      residual.offer(checked_residual(golden_, v, state,
                                      policy_value(mdp_, discount_, policy_, state, v.x),
                                      "the Bellman equation"));
    });
    return widened(v, residual.value());
  }

  /// It solves a system in γ² P, whose inverse is no larger than that of the values.
  [[nodiscard]] Balls variance(const Balls& v) const {
    const Proposal spread = proposed(golden_, Quantity::variance);
    require_zero_at_rest(spread);
    Greatest residual;
    for_each_state(mdp_, [&](Index state) {
      residual.offer(
          checked_residual(golden_, spread, state,
                           policy_variance(mdp_, discount_, policy_, state, v[state], v, spread.x),
                           "the law of total variance"));
    });
    return widened(spread, residual.value());
  }

  /// The errors add up to at most steps · the sum of the residuals.
  [[nodiscard]] Balls occupancy() const {
    const StateDistribution& start = *golden_.question.start;
    if (discount_ == 1 && golden_.values.contains(Quantity::occupancy)) {
      const std::vector<bool> occupied = occupied_states(mdp_, policy_, start, discount_);
      for (Index state = 0; state < mdp_.state_count(); ++state) {
        if (occupied[state] && closed_[state])
          object_at(mdp_, "occupancy", state, "it is infinite");
      }
    }
    const Proposal d = proposed(golden_, Quantity::occupancy);
    require_zero_at_rest(d);
    require_proportionate(mdp_, discount_, policy_, d);
    const Balls arriving = inflow(mdp_, discount_, policy_, d.x);
    Ball total;
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (at_rest(state)) continue;
      total += checked_residual(golden_, d, state, arriving[state] + Ball::of(start[state]),
                                "the balance of visits");
    }
    return widened(d, total);
  }

  /// Numbers that no policy's value exceeds, given the proposal for v*.
  [[nodiscard]] Balls ceiling(const Proposal& v) const {
    if (exact_) return checked_ceiling(v);
    if (discount_ == 1) return checked_ceiling(certified(golden_, "ceiling"));
    Greatest gain;
    for_each_state(mdp_, [&](Index state) {
      for (const Index pair : mdp_.pairs(state)) {
        thread_local Ball value;
        set_action_value(value, mdp_, discount_, pair, v.x);
        gain.offer(value -= v.x[state]);
      }
    });
    return widened(v, gain.value());
  }

 private:
  [[nodiscard]] bool at_rest(Index state) const {
    return mdp_.is_terminal(state) || closed_[state];
  }

  void require_idle_closed_classes() const {
    for (Index pair = 0; pair < mdp_.pair_count(); ++pair) {
      if (!closed_[mdp_.state_of(pair)] || !policy_.takes(pair)) continue;
      for (const Outcome& outcome : mdp_.outcomes(pair)) {
        if (mdp_.reward(outcome) == 0) continue;
        object_at(mdp_, golden_.control ? "policy" : "question.policy", mdp_.state_of(pair),
                  "it has no value, since it never ends from here and is paid for ever");
      }
    }
  }

  /// This rules out the other solutions that the equations have at γ = 1.
  void require_zero_at_rest(const Proposal& proposal) const {
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (!at_rest(state) || proposal.x[state].is_zero()) continue;
      object_at(mdp_, proposal.name, state,
                closed_[state] ? "it must be 0, since the policy stays for ever without reward"
                               : "it must be 0, since the state has no actions");
    }
  }

  /// Bounds the expected steps to the end or to a closed class.
  [[nodiscard]] Ball steps_to_rest() const {
    const Proposal w = certified(golden_, "steps");
    require_zero_at_rest(w);
    std::vector<bool> stops(mdp_.state_count());
    for (Index state = 0; state < mdp_.state_count(); ++state) stops[state] = at_rest(state);
    return witnessed_steps(mdp_, policy_, w, stops);
  }

  [[nodiscard]] Balls widened(const Proposal& proposal, const Ball& residual) const {
    Balls x = proposal.x;
    if (residual.is_zero()) return x;
    const Ball error = error_ball(proposal, residual * steps_);
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      if (!at_rest(state)) x[state] += error;
    }
    return x;
  }

  [[nodiscard]] Balls checked_ceiling(const Proposal& u) const {
    std::vector<char> tight(mdp_.pair_count());  // threads cannot share a vector<bool>
    for_each_state(mdp_, [&](Index state) {
      if (mdp_.is_terminal(state) && !u.x[state].is_zero()) {
        object_at(mdp_, u.name, state, "it must be 0, since the state has no actions");
      }
      for (const Index pair : mdp_.pairs(state)) {
        const Ball gain = action_value(mdp_, discount_, pair, u.x) - u.x[state];
        tight[pair] = static_cast<char>(gain.is_zero());
        if (gain.middle <= 0) continue;
        object_at(mdp_, u.name, state,
                  fmt::format("action {} is better by {}",
                              quoted_text(mdp_.actions()[mdp_.action_of(pair)]), roughly(gain)));
      }
    });
    if (discount_ == 1) {
      const std::vector<bool> endless = in_end_component(mdp_, {tight.begin(), tight.end()});
      for (Index state = 0; state < mdp_.state_count(); ++state) {
        if (!endless[state] || u.x[state].middle >= 0) continue;
        object_at(mdp_, u.name, state, "it is negative, and a policy that never ends may beat it");
      }
    }
    return u.x;
  }

  const Golden& golden_;
  const Mdp& mdp_;
  const Rational& discount_;
  const Policy& policy_;
  bool exact_;
  std::vector<bool> closed_;
  /// Bounds Σ_t γ^t P(still moving at t), from any state.
  Ball steps_;
};

}  // namespace

Truth prove_from_certificate(const Golden& golden, const Policy& policy) {
  const CertificateProof proof(golden, policy);
  const Proposal v = proposed(golden, Quantity::v);
  Truth truth;
  truth.v = proof.policy_values(v);
  if (golden.values.contains(Quantity::variance)) truth.variance = proof.variance(truth.v);
  if (golden.control) {
    const Balls ceiling = proof.ceiling(v);
    truth.policy_v = truth.v;
    for (Index state = 0; golden.question.digits && state < ceiling.size(); ++state) {
      truth.v[state] = Ball::between(truth.v[state], ceiling[state]);
    }
  }
  if (needs_occupancy(golden.question)) truth.occupancy = proof.occupancy();
  return truth;
}

}  // namespace rloracle::verifier
