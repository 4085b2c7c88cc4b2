// Values and occupancies without a horizon: each solves a linear system, so a residual and a bound
// on the inverse prove it. docs/golden-files.md gives the arguments in full.

#include <algorithm>
#include <mutex>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/verify/claims.hpp"
#include "rloracle/verify/graph.hpp"
#include "rloracle/verify/truth.hpp"

namespace rloracle::verifier {
namespace {

/// Exact numbers by state that are offered as a solution, or as close to one.
struct Proposal {
  std::string name;
  Balls x;

  /// Error bounds are rounded up to this, so that one long entry cannot lengthen all the others.
  [[nodiscard]] const Integer& grid() const {
    return std::ranges::min_element(x, {}, &Ball::denominator)->denominator;
  }
};

Proposal certified(const Golden& golden, const std::string& name) {
  Proposal proposal{"certificate." + name, {}};
  for (const StatedNumber& x : golden.certificate.at(name)) proposal.x.push_back(Ball::of(x));
  return proposal;
}

/// An exact file's own values serve as their certificate.
Proposal proposed(const Golden& golden, Quantity quantity) {
  const std::string name(info(quantity).name);
  if (golden.certificate.contains(name)) return certified(golden, name);
  Proposal proposal{name + ".exact", {}};
  for (const auto& x : golden.values.at(quantity).numbers) {
    if (!x) object_at(golden.model.mdp, name, static_cast<Index>(proposal.x.size()), "it is null");
    proposal.x.push_back(Ball::of(*x));
  }
  return proposal;
}

Ball rounded_up(Ball x, const Integer& grid) {
  x.round_to(grid);
  return x.upper();
}

/// The greatest of 0 and the exact numbers that any thread offers.
class Greatest {
 public:
  void offer(const Ball& x) {
    const std::lock_guard lock(guard_);
    if (compare(x.middle, x.denominator, top_.middle, top_.denominator) > 0) top_ = x;
  }
  [[nodiscard]] const Ball& value() const { return top_; }

 private:
  std::mutex guard_;
  Ball top_;
};

std::size_t words_of(const Ball& x) { return mpz_size(raw(x.middle)) + mpz_size(raw(x.denominator)); }

/// A true occupancy is about as long as those that flow into it. One long number with many
/// successors would otherwise make a small file fill the memory.
void require_proportionate(const Mdp& mdp, const Rational& discount, const Policy& policy,
                           const Proposal& d) {
  const auto words = [](const Rational& share) { return 2 * mpz_size(mpq_denref(raw(share))); };
  std::vector<std::size_t> needed(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Ball& source = d.x[mdp.state_of(pair)];
    if (!policy.takes(pair) || source.is_zero()) continue;
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      if (outcome.terminated) continue;
      needed[outcome.next_state] =
          std::max(needed[outcome.next_state], words_of(source) + words(discount) +
                                                   words(policy[pair]) + words(mdp.probability(outcome)));
    }
  }
  std::size_t allowed = std::size_t{1} << 26;
  for (const Ball& x : d.x) allowed += 16 * words_of(x);
  if (std::reduce(needed.begin(), needed.end()) > allowed) {
    throw LimitError(d.name + ": some numbers are far too long for the entries that they lead to");
  }
}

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
    if (!exact_) steps_ = discount_ == 1 ? witnessed_steps() : Ball::of(1 / (1 - discount_));
  }

  /// |v_π - x| <= steps · the largest residual, given that x is right where nothing moves.
  [[nodiscard]] Balls policy_values(const Proposal& v) const {
    require_zero_at_rest(v);
    Greatest residual;
    for_each_state(mdp_, [&](Index state) {
      residual.offer(checked_residual(v, state, policy_value(mdp_, discount_, policy_, state, v.x),
                                      "the Bellman equation"));
    });
    return widened(v, residual.value());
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
      total += checked_residual(d, state, arriving[state] + Ball::of(start[state]),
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
        gain.offer(action_value(mdp_, discount_, pair, v.x) - v.x[state]);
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

  /// Any w >= 0 with w >= 1 + P w bounds the expected steps to the end or to a closed class.
  [[nodiscard]] Ball witnessed_steps() const {
    const Proposal w = certified(golden_, "steps");
    require_zero_at_rest(w);
    Greatest steps;
    for_each_state(mdp_, [&](Index state) {
      if (at_rest(state)) return;
      Ball needed = Ball::of(Rational(1));
      for (const Index pair : mdp_.pairs(state)) {
        if (policy_.takes(pair)) needed.add(policy_[pair], expected_next(mdp_, pair, w.x));
      }
      if (w.x[state].middle < 0 || !at_most(needed, w.x[state])) {
        object_at(mdp_, w.name, state, "it does not bound the expected steps to the end");
      }
      steps.offer(w.x[state]);
    });
    return steps.value();
  }

  /// The size of the residual, which in an exact file must be 0.
  [[nodiscard]] Ball checked_residual(const Proposal& proposal, Index state, Ball image,
                                      std::string_view equation) const {
    image -= proposal.x[state];
    if (!exact_) return image.magnitude();
    if (image.is_zero()) return {};
    object_at(mdp_, proposal.name, state,
              fmt::format("{} is off by {}, so this entry or a neighbour's is false", equation,
                          roughly(image)));
  }

  [[nodiscard]] Balls widened(const Proposal& proposal, const Ball& residual) const {
    Balls x = proposal.x;
    if (residual.is_zero()) return x;
    const Ball bound = rounded_up(residual * steps_, proposal.grid());
    if (bit_length(bound.middle) > bit_length(bound.denominator) + 1024) {
      object(proposal.name, "it is too far from a solution to prove anything");
    }
    const Ball error{0, bound.middle, bound.denominator};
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
