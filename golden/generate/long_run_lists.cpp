#include "rloracle/generate/long_run_lists.hpp"

#include "rloracle/average/optimal_average.hpp"
#include "rloracle/values/episodes.hpp"
#include "rloracle/values/long_run.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {
namespace {

using CertificateLists = std::map<std::string, CertificateList>;

long digits_of(const Rational& x) { return std::max(magnitude_bits(x), 0L) * 302 / 1000 + 1; }

/// Adds the named vectors that `compute` gives, exactly or each within 10^-places.
template <class Compute>
void add_lists(CertificateLists& lists, std::optional<long> places, Compute compute) {
  const Accuracy goal = places ? Accuracy::digits(*places) : Accuracy::exact();
  for (long extra_bits = 64;; extra_bits *= 2) {
    bool is_narrow = true;
    for (auto& [name, values] : compute(goal.finer(extra_bits))) {
      is_narrow = is_narrow && values.radius() <= goal.radius();
      lists[name] = {std::move(values), places};
    }
    if (is_narrow) return;
  }
}

}  // namespace

CertificateLists long_run_lists(const Mdp& mdp, const Question& question, const Solution& fine) {
  using Named = std::map<std::string, EnclosureVector>;
  const bool lengths = question.quantities.contains(Quantity::episode_length);
  const bool shares = question.quantities.contains(Quantity::stationary);
  CertificateLists lists;
  if (question.horizon || !(question.average || lengths || shares)) return lists;
  const Policy policy =
      question.policy ? *question.policy : Policy::deterministic(mdp, fine.control->chosen);

  // Three times the steps leaves room to round them to integers.
  long step_digits = 0;
  if (fine.digits) {
    const EnclosureVector steps =
        LongRun(mdp, policy, Accuracy::digits(2)).sum_until_cut(one_per_step(mdp));
    lists["return_steps"] = {scaled_sum(2, steps, steps), 0};
    step_digits = digits_of(3 * steps.magnitude() + 1);
  }
  // The verifier multiplies residuals by the steps, and for the bias does so twice.
  const auto places = [&](long extra) -> std::optional<long> {
    if (!fine.digits) return std::nullopt;
    return *fine.digits + step_digits + extra;
  };
  if (lengths) {
    add_lists(lists, places(0), [&](const Accuracy& accuracy) {
      return Named{{"episode_length", episode_lengths(mdp, policy, std::nullopt, accuracy)}};
    });
  }
  if (shares) {
    // It adds the residuals of all states, and divides by at least the chance of a first step.
    Rational acting = question.start ? 0 : 1;
    for (Index state = 0; question.start && state < mdp.state_count(); ++state) {
      if (!mdp.is_terminal(state)) acting += (*question.start)[state];
    }
    add_lists(lists, places(digits_of(mdp.state_count() / acting)), [&](const Accuracy& accuracy) {
      return Named{{"long_run_visits",
                    stationary_distribution(mdp, policy, question.start, accuracy).visits}};
    });
  }
  if (question.average) {
    std::optional<long> average_places = places(step_digits);
    if (fine.control && fine.digits) {
      // Ties that took fractions to settle take fractions to prove.
      *average_places += deciding_digits(fine.digits) - *fine.digits + 4;
      if (fine.values.at(Quantity::bias).is_exact()) average_places.reset();
    }
    add_lists(lists, average_places, [&](const Accuracy& accuracy) {
      const LongRun chain(mdp, policy, accuracy);
      const GainAndBias values(chain, state_rewards(mdp, policy));
      const EnclosureVector zero(mdp.state_count());
      return Named{{"gain", values.gain},
                   {"bias", values.bias},
                   {"second_bias", chain.deviation(zero - values.bias)}};
    });
  }
  return lists;
}

}  // namespace rloracle
