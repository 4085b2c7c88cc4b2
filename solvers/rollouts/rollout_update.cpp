#include "rloracle/rollouts/rollout_update.hpp"

#include <algorithm>

#include <boost/multiprecision/mpfr.hpp>

#include "rloracle/core/accuracy.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/rounded_inputs.hpp"
#include "rloracle/rollouts/step_means.hpp"
#include "rloracle/rules/rollouts.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {
namespace {

constexpr long most_extra_bits = 1024;

/// Calls `compute(bits)` with ever more bits, until all that `parts` lists of it has the digits.
template <class Compute, class Parts>
auto update_to_digits(const Experiment& experiment, long digits, Compute compute, Parts parts) {
  if (has_formulas(*experiment.mdp, {.policy = experiment.policy, .start = experiment.start}) ||
      !learnt_policy(experiment).pool().is_exact()) {
    throw InputError("rollouts take no formulas in a model or a policy; give decimals instead");
  }
  if (experiment.variation.has(fault::samples_cross_paired) || experiment.advantage_shift != 0) {
    throw InputError("advantages that are shifted or paired crosswise need rollout_moments");
  }
  const Accuracy accuracy = Accuracy::digits(digits);
  const Rational widest = 2 * accuracy.radius();
  for (long extra = 64; extra <= most_extra_bits; extra *= 4) {
    auto result = compute(*accuracy.bits + extra);
    if (std::ranges::all_of(parts(result), [&](const Enclosure& x) { return x.width() <= widest; }))
      return result;
  }
  throw LimitError("rounding errors grow too large here; lower --n, or scale the rewards down");
}

/// By pair: Σ weight × score over the pairs of its state, plus the slope of the entropy bonus.
std::vector<Enclosure> logit_update(const Experiment& experiment,
                                    const std::vector<Enclosure>& weights,
                                    const std::vector<Enclosure>& visits,
                                    const EntropyBonus& bonus) {
  const Mdp& mdp = *experiment.mdp;
  std::vector<Enclosure> update;
  for (Index column = 0; column < mdp.pair_count(); ++column) {
    const Index state = mdp.state_of(column);
    update.push_back(visits[state] * bonus.slope[column]);
    for (const Index pair : mdp.pairs(state)) {
      update.back() +=
          weights[pair] * softmax_score(pair == column, learnt_policy(experiment)[column]);
    }
  }
  return update;
}

std::vector<Enclosure> summed_by_state(const Mdp& mdp, const std::vector<Enclosure>& by_pair) {
  std::vector<Enclosure> sums(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) sums[mdp.state_of(pair)] += by_pair[pair];
  return sums;
}

/// A bound on the angle in degrees whose cosine c has c |c| = `square`.
Rational degrees_bound(const Rational& square, bool upper, long bits) {
  if (square >= 1 || square <= -1 || square == 0) return square == 0 ? 90 : square > 0 ? 0 : 180;
  const mpfr_rnd_t outward = upper ? MPFR_RNDU : MPFR_RNDD;
  const mpfr_rnd_t inward = upper ? MPFR_RNDD : MPFR_RNDU;
  boost::multiprecision::mpfr_float numbers[2];
  const mpfr_ptr x = numbers[0].backend().data();
  const mpfr_ptr pi = numbers[1].backend().data();
  mpfr_set_prec(x, bits);
  mpfr_set_prec(pi, bits);
  const mpfr_rnd_t root = square > 0 ? inward : outward;
  mpfr_set_q(x, raw(Rational(abs(square))), root);
  mpfr_sqrt(x, x, root);
  if (square < 0) mpfr_neg(x, x, root);
  mpfr_acos(x, x, outward);
  mpfr_const_pi(pi, inward);
  mpfr_div(x, x, pi, outward);
  Rational half_turns;
  mpfr_get_q(raw(half_turns), x);
  return 180 * half_turns;
}

std::optional<Enclosure> degrees_between(const std::vector<Enclosure>& x,
                                         const std::vector<Enclosure>& y, long bits) {
  const auto dot = [](const std::vector<Enclosure>& a, const std::vector<Enclosure>& b) {
    Enclosure sum;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  };
  const Enclosure lengths = dot(x, x) * dot(y, y);
  if (lengths.lower <= 0) return std::nullopt;
  const Enclosure along = dot(x, y);
  const Enclosure square =
      Enclosure(along.lower * abs(along.lower), along.upper * abs(along.upper)) / lengths;
  return Enclosure(degrees_bound(square.upper, false, bits),
                   degrees_bound(square.lower, true, bits));
}

std::vector<Enclosure> true_gradient(const Experiment& experiment, long bits) {
  Question question{.discount = experiment.discount,
                    .policy = experiment.policy,
                    .start = experiment.start,
                    .quantities = {Quantity::gradient}};
  if (experiment.mdp->state_count() > 50) question.digits = bits / 3;
  question.exact = !question.digits;
  try {
    return solve(*experiment.mdp, question).values.at(Quantity::gradient).enclosures();
  } catch (const DomainError&) {
    return {};
  }
}

A2cUpdate a2c_at(const Experiment& experiment, long bits) {
  const Mdp& mdp = *experiment.mdp;
  const StepMeans means = step_means(experiment, false, bits);
  A2cUpdate result{.critic_update = summed_by_state(mdp, means.gains),
                   .visits = summed_by_state(mdp, means.visits),
                   .gradient = true_gradient(experiment, bits)};
  result.update =
      logit_update(experiment, means.gains, result.visits, entropy_bonus(experiment, bits));
  if (result.gradient.empty()) return result;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    result.bias.push_back(result.update[pair] - result.gradient[pair]);
  }
  result.angle = degrees_between(result.update, result.gradient, bits);
  return result;
}

PpoUpdate ppo_at(const Experiment& experiment, long bits) {
  const Mdp& mdp = *experiment.mdp;
  PpoUpdate result{.ratios = rollout_ratios(experiment)};
  const auto seen = [&](const Rational& ratio) {
    return experiment.variation.has(fault::ratio_inverted) ? Rational(1 / ratio) : ratio;
  };
  const bool with_signs = std::ranges::any_of(
      result.ratios, [&](const Rational& r) { return abs(seen(r) - 1) >= experiment.clip; });
  const StepMeans means = step_means(experiment, with_signs, bits);
  const std::vector<Enclosure> visits = summed_by_state(mdp, means.visits);
  const EntropyBonus bonus = entropy_bonus(experiment, bits);

  std::vector<Enclosure> weights;
  std::vector<bool> has_kink(mdp.state_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    const Rational& ratio = result.ratios[pair];
    const auto gain = clipped_term<Rational>(ratio, 1, experiment.clip, experiment.variation);
    const auto loss = clipped_term<Rational>(ratio, -1, experiment.clip, experiment.variation);
    result.objective += means.gains[pair] * gain.value - means.losses[pair] * loss.value;
    weights.push_back(means.gains[pair] * gain.slope - means.losses[pair] * loss.slope);
    result.advantages.push_back(means.gains[pair] + means.losses[pair]);
    if (!with_signs) continue;
    result.gains.push_back(means.gains[pair]);
    result.losses.push_back(-means.losses[pair]);
    // No logit moves a probability of 0 or 1.
    const Rational& probability = learnt_policy(experiment)[pair];
    const Enclosure& clipped = seen(ratio) > 1 ? means.gains[pair] : means.losses[pair];
    if (abs(seen(ratio) - 1) == experiment.clip && clipped != 0 && probability != 0 &&
        probability != 1) {
      has_kink[mdp.state_of(pair)] = true;
    }
  }
  for (Index state = 0; state < mdp.state_count(); ++state) {
    result.objective += visits[state] * bonus.value[state];
  }
  for (Enclosure& slope : logit_update(experiment, weights, visits, bonus)) {
    const bool exists = !has_kink[mdp.state_of(Index(result.gradient.size()))];
    result.gradient.push_back(exists ? std::optional(std::move(slope)) : std::nullopt);
  }
  return result;
}

std::vector<Enclosure> end_to_end(std::initializer_list<std::vector<Enclosure>> lists) {
  std::vector<Enclosure> all;
  for (const std::vector<Enclosure>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace

A2cUpdate a2c_update(const Experiment& experiment, long digits) {
  Experiment on_policy = experiment;
  on_policy.new_policy.reset();
  return update_to_digits(
      on_policy, digits, [&](long bits) { return a2c_at(on_policy, bits); },
      [](const A2cUpdate& r) {
        return end_to_end(
            {r.update, r.critic_update, r.visits, r.gradient, r.bias, {r.angle.value_or(0)}});
      });
}

PpoUpdate ppo_update(const Experiment& experiment, long digits) {
  return update_to_digits(
      experiment, digits, [&](long bits) { return ppo_at(experiment, bits); },
      [](const PpoUpdate& r) {
        std::vector<Enclosure> all = end_to_end({{r.objective}, r.advantages, r.gains, r.losses});
        for (const std::optional<Enclosure>& slope : r.gradient) all.push_back(slope.value_or(0));
        return all;
      });
}

}  // namespace rloracle
