// The rounded model's solution nearly solves the true model's equations. With inputs off by a
// relative ε, a sum over one step is off by at most η = 8ε times its largest term.
//
// Let w bound the rounded model's expected steps. Since ηw <= 1/2, S = 2w + 1 bounds the true
// model's, and B = S max(1, |reward|, |ceiling|) bounds all values. A residual of 2ηB puts v within
// 2ηBS, as it does v* for γ < 1 and over a horizon. Then q is within 4ηBS, an advantage or a loss
// within 6ηBS, the occupancies together within 2ηS², either gradient within 12ηBS², and a variance,
// by the equation of the second moment, within 12ηB²S. At γ = 1 the ceiling must hold for the true
// model too.

#include "rloracle/verify/rounding.hpp"

#include <algorithm>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/verify/claims.hpp"
#include "rloracle/verify/sums.hpp"

namespace rloracle::verifier {
namespace {

constexpr long most_rounding_bits = 400'000;

/// An n >= 0 with every member below 2^n in size.
long size_bits(const Ball& x) {
  return std::max(0L, bit_length(x.magnitude().middle) - bit_length(x.denominator) + 1);
}

Balls listed_or_none(const Golden& golden, const std::string& name) {
  Balls numbers;
  if (!golden.certificate.contains(name)) return numbers;
  for (const StatedNumber& x : golden.certificate.at(name)) numbers.push_back(Ball::of(x));
  return numbers;
}

/// log2 w, from numbers that the proof of the rounded file goes on to check.
long step_bits(const Golden& golden) {
  const Question& question = golden.question;
  long bits = 0;
  if (question.horizon) {
    bits = bit_length(Integer(*question.horizon));
  } else if (question.discount < 1) {
    bits = size_bits(Ball::of(1 / (1 - question.discount)));
  }
  for (const Ball& w : listed_or_none(golden, "steps")) bits = std::max(bits, size_bits(w));
  if (golden.values.contains(Quantity::episode_length)) {
    for (const auto& length : golden.values.at(Quantity::episode_length).numbers) {
      if (length) bits = std::max(bits, size_bits(Ball::of(*length)));
    }
  }
  return bits;
}

/// Each pair must keep the sign of u - Σ p (r + u'), 0 included, when its numbers move.
void require_lasting_ceiling(const Mdp& mdp, const Mdp& rounded, const Balls& u,
                             const Ball& shift) {
  for_each_state(mdp, [&](Index state) {
    for (const Index pair : mdp.pairs(state)) {
      bool moves = false;
      bool varies = false;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        moves = moves || !mdp.probabilities().is_exact(outcome.probability) ||
                !mdp.rewards().is_exact(outcome.reward);
        varies = varies || mdp.reward(outcome) != 0 ||
                 !(outcome.terminated ? u[state] : u[state] - u[outcome.next_state]).is_zero();
      }
      if (!moves || !varies) continue;
      if ((u[state] - action_value(rounded, 1, pair, u) - shift).lower_sign() > 0) continue;
      object_at(mdp, "certificate.ceiling", state, "it leaves no room for the formulas' rounding");
    }
  });
}

}  // namespace

RoundedGolden round_formulas(const Golden& golden) {
  const Mdp& mdp = golden.model.mdp;
  const Question& question = golden.question;
  if (!question.digits) object("digits", "with formulas in the input, no value is proven exact");
  if (const auto unproven = unverifiable_with_formulas(question)) {
    object(*unproven, "the verifier has no proof of it with formulas in the input");
  }
  const Balls ceiling = listed_or_none(golden, "ceiling");
  const long steps = step_bits(golden) + 2;
  long terms = std::max(largest_reward_bits(mdp), 0L) + 1;
  long finest = *question.digits * 10 / 3 + 24;
  for (const Ball& u : ceiling) {
    terms = std::max(terms, size_bits(u));
    finest = std::max(finest, bit_length(u.denominator) + 32);
  }
  // 2^-finest = 16ηB²S, which also keeps ηw below 1/2.
  const long bits = finest + 7 + 2 * (terms + steps) + steps;
  if (bits > most_rounding_bits) throw LimitError("the formulas would need over 120,000 digits");

  RoundedGolden result{golden, power(2, -finest)};
  result.golden.model.mdp = mdp.rounded(bits);
  result.golden.question = rounded_question(mdp, question, bits);
  if (!ceiling.empty()) {
    require_lasting_ceiling(mdp, result.golden.model.mdp, ceiling, Ball::of(result.margin));
  }
  return result;
}

}  // namespace rloracle::verifier
