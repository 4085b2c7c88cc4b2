#include "rloracle/verify/proposal.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/verify/claims.hpp"

namespace rloracle::verifier {
namespace {

std::size_t words_of(const Ball& x) {
  return mpz_size(raw(x.middle)) + mpz_size(raw(x.denominator));
}

/// With digits a wrong entry does not end the proof, and every outcome would pay for a long gcd.
void require_shared_denominator(const Mdp& mdp, const Proposal& proposal) {
  constexpr double most_work = 1e9;
  Integer common = 1;
  std::size_t longest = 0;
  for (const Ball& x : proposal.x) {
    if (mpz_size(raw(x.denominator)) <= 4 || x.denominator == common) continue;
    common = lcm(common, x.denominator);
    longest = std::max(longest, mpz_size(raw(x.denominator)));
    const auto excess = static_cast<double>(mpz_size(raw(common)) - longest);
    if (excess > 64 && excess * excess * static_cast<double>(mdp.outcome_count()) > most_work) {
      throw LimitError(proposal.name + ": its long denominators differ too much; write decimals");
    }
  }
}

}  // namespace

Proposal certified(const Golden& golden, const std::string& name) {
  Proposal proposal{"certificate." + name, {}};
  for (const StatedNumber& x : golden.certificate.at(name)) proposal.x.push_back(Ball::of(x));
  if (golden.question.digits) require_shared_denominator(golden.model.mdp, proposal);
  return proposal;
}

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

Ball checked_residual(const Golden& golden, const Proposal& proposal, Index state, Ball image,
                      std::string_view equation) {
  image -= proposal.x[state];
  if (golden.question.digits) return std::move(image).magnitude();
  if (image.is_zero()) return {};
  object_at(golden.model.mdp, proposal.name, state,
            fmt::format("{} is off by {}, so this entry or a neighbour's is false", equation,
                        roughly(image)));
}

Ball error_ball(const Proposal& proposal, Ball bound) {
  if (bound.is_zero()) return {};
  bound.round_to(std::ranges::min_element(proposal.x, {}, &Ball::denominator)->denominator);
  bound = bound.upper();
  if (bit_length(bound.middle) > bit_length(bound.denominator) + 1024)
    object(proposal.name, too_far);
  return {0, bound.middle, bound.denominator};
}

Ball witnessed_steps(const Mdp& mdp, const Policy& policy, const Proposal& w,
                     const std::vector<bool>& stops) {
  Greatest steps;
  for_each_state(mdp, [&](Index state) {
    if (stops[state]) return;
    const Ball needed = policy_next(mdp, policy, state, w.x) + Ball::of(Rational(1));
    if (w.x[state].middle < 0 || !at_most(needed, w.x[state])) {
      object_at(mdp, w.name, state, "it does not bound the expected steps to the end");
    }
    steps.offer(w.x[state]);
  });
  return steps.value();
}

void require_proportionate(const Mdp& mdp, const Rational& discount, const Policy& policy,
                           const Proposal& d) {
  const auto words = [](const Rational& share) { return 2 * mpz_size(mpq_denref(raw(share))); };
  std::vector<std::size_t> needed(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Ball& source = d.x[mdp.state_of(pair)];
    if (!policy.takes(pair) || source.is_zero()) continue;
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      if (outcome.terminated) continue;
      needed[outcome.next_state] = std::max(
          needed[outcome.next_state], words_of(source) + words(discount) + words(policy[pair]) +
                                          words(mdp.probability(outcome)));
    }
  }
  std::size_t allowed = std::size_t{1} << 26;
  for (const Ball& x : d.x) allowed += 16 * words_of(x);
  if (std::reduce(needed.begin(), needed.end()) > allowed) {
    throw LimitError(d.name + ": some numbers are far too long for the entries that they lead to");
  }
}

}  // namespace rloracle::verifier
