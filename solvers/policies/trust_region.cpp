#include "rloracle/policies/trust_region.hpp"

#include <algorithm>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/elementary.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

constexpr long most_guard_bits = 1L << 14;

/// exp(x) for x <= 0, however far below.
Enclosure fading_exponential(const Enclosure& x, long bits) {
  return x.upper < -bits ? Enclosure(0, power(2, -bits)) : exponential(x, bits);
}

bool has_digits(const Enclosure& x, long digits) {
  return 2 * x.width() <= power(10, -digits) * std::max(Rational(1), x.magnitude());
}

/// Empty if these bits leave a comparison or a digit open.
std::optional<TrustStep> searched(const SearchLine& line, const NaturalDirection& natural,
                                  const TrustSettings& settings, long digits, long bits) {
  TrustStep result{.full_length = square_root(line.squared_length(), bits)};
  const auto is_narrow = [&](const Enclosure& x) { return has_digits(x, digits); };
  Rational share = 1;
  while (!line.is_still() && !result.accepted && result.tried.size() < settings.tries) {
    if (!result.tried.empty()) share *= settings.shrink;
    const TrialPolicy& trial = result.tried.emplace_back(line.at(share, bits));
    result.accepted = trial.kl.upper <= settings.kl_limit && trial.gain.lower > 0;
    const bool rejected = trial.kl.lower > settings.kl_limit || trial.gain.upper <= 0;
    if (result.accepted == rejected || !is_narrow(trial.kl) || !is_narrow(trial.gain)) return {};
  }
  result.result = result.accepted ? result.tried.back() : line.at(0, bits);
  const Enclosure length = result.accepted ? share * result.full_length : Enclosure(0);
  for (const Rational& x : natural.direction) result.step.push_back(x * length);
  if (!std::ranges::all_of(result.result.probabilities, is_narrow)) return {};
  return result;
}

}  // namespace

SearchLine::SearchLine(const Surrogate& surrogate, const LogitFeatures& scores,
                       std::span<const Rational> direction, const TrustSettings& settings)
    : surrogate_(surrogate), reversed_kl_(settings.reversed_kl), moves_(scores.logits(direction)) {
  if (settings.kl_limit <= 0 || settings.damping < 0 || settings.shrink <= 0 ||
      settings.shrink >= 1 || settings.tries == 0) {
    throw InputError(
        "a trust region needs a positive KL limit, a damping of 0 or more, a shrink between 0 and "
        "1, and at least one try");
  }
  Rational curvature;
  for (Index pair = 0; pair < moves_.size(); ++pair) {
    curvature += surrogate.state_weights[surrogate.mdp->state_of(pair)] * surrogate.policy[pair] *
                 moves_[pair] * moves_[pair];
  }
  if (curvature.is_zero()) return;
  for (const Rational& x : direction) curvature += settings.damping * x * x;
  squared_length_ = 2 * settings.kl_limit / curvature;
}

TrialPolicy SearchLine::at(const Rational& share, long bits) const {
  const Mdp& mdp = *surrogate_.mdp;
  const Policy& policy = surrogate_.policy;
  const Enclosure length = share * square_root(squared_length_, bits);
  const auto short_form = [&](const Enclosure& x) { return x.rounded_outward(bits); };
  TrialPolicy trial{std::vector<Enclosure>(mdp.pair_count())};
  std::vector<Enclosure> ratios(mdp.pair_count());
  for (Index state = 0; state < mdp.state_count(); ++state) {
    Rational top;
    for (const Index pair : mdp.pairs(state)) {
      trial.probabilities[pair] = policy[pair];
      if (policy.takes(pair)) top = std::max(top, moves_[pair]);
    }
    if (top.is_zero() || share.is_zero()) continue;
    // With the logits moved by u, whose mean is 0, the new policy is π exp(u) / Z. So KL(π ‖ π')
    // is log Z, and KL(π' ‖ π) is Σ π' u - log Z.
    Enclosure total;
    for (const Index pair : mdp.pairs(state)) {
      if (!policy.takes(pair)) continue;
      ratios[pair] = fading_exponential(short_form(moves_[pair] - top) * length, bits);
      total += policy[pair] * ratios[pair];
    }
    const Enclosure log_total = short_form(top) * length + logarithm(total, bits);
    Enclosure mean_move;
    for (const Index pair : mdp.pairs(state)) {
      if (!policy.takes(pair)) continue;
      const Enclosure ratio = short_form(ratios[pair] / total);
      trial.probabilities[pair] = policy[pair] * ratio;
      trial.gain += short_form(short_form(surrogate_.terms[pair]) * (ratio - 1));
      if (reversed_kl_) mean_move += trial.probabilities[pair] * short_form(moves_[pair]) * length;
    }
    trial.kl += short_form(short_form(surrogate_.state_weights[state]) *
                           (reversed_kl_ ? mean_move - log_total : log_total));
  }
  return trial;
}

TrustStep trust_step(const Surrogate& surrogate, const LogitFeatures& features,
                     const TrustSettings& settings, long digits) {
  const LogitFeatures scores = features.scores(*surrogate.mdp, surrogate.policy);
  NaturalDirection natural = natural_direction(surrogate, scores, settings.damping);
  const SearchLine line(surrogate, scores, natural.direction, settings);
  for (long guard = 64; guard <= most_guard_bits; guard *= 4) {
    const long bits = *Accuracy::digits(digits).bits + guard;
    if (std::optional<TrustStep> step = searched(line, natural, settings, digits, bits)) {
      step->natural = std::move(natural);
      return std::move(*step);
    }
  }
  throw LimitError("the line search meets a tie that thousands of digits do not decide");
}

}  // namespace rloracle
