#include "rloracle/judge/methods/step_check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "rloracle/rules/distributions.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle::fault {
constexpr Fault trpo_step_not_checked{
    .name = "trpo-step-not-checked",
    .remedy = "Take the step that the line search accepts, and none if it accepts none."};
constexpr Fault trpo_step_length_wrong{
    .name = "trpo-step-length-wrong",
    .remedy = "Scale the direction x by sqrt(2 kl_limit / (x' F x)), with the 2."};
constexpr Fault fisher_not_inverted{
    .name = "fisher-not-inverted",
    .remedy = "Search along the solution x of F x = gradient, not along the gradient."};
}  // namespace rloracle::fault

namespace rloracle {
namespace {

constexpr long step_bits = 96;
/// How far float32 may move a probability, or a mean KL divergence.
constexpr double step_rounding = 2e-6;
/// Libraries stop conjugate gradients after 10 iterations or more, or at a squared residual of
/// 1e-10.
constexpr std::size_t usual_cg_iterations = 10;
constexpr float least_cg_residual = 1e-9F;

using Probabilities = std::vector<double>;

Probabilities doubles_of(const TrialPolicy& trial) {
  Probabilities result;
  for (const Enclosure& x : trial.probabilities) result.push_back(to_double(x.midpoint()));
  return result;
}

/// How far conjugate gradients in float32 stay from the natural direction, as a share of its
/// length, both in the norm of the damped Fisher matrix.
double shortfall_of_iterations(const NaturalDirection& natural, const Rational& damping) {
  using Floats = std::vector<float>;
  const auto floats = [](const std::vector<Rational>& exact) {
    Floats result(exact.size());
    std::ranges::transform(exact, result.begin(),
                           [](const Rational& x) { return static_cast<float>(to_double(x)); });
    return result;
  };
  const auto times_matrix = [&](const Floats& x) {
    Floats result(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      result[i] = static_cast<float>(to_double(damping)) * x[i];
      for (const auto& [j, entry] : natural.fisher[i])
        result[i] += static_cast<float>(to_double(entry)) * x[j];
    }
    return result;
  };
  const auto dot = [](const Floats& x, const Floats& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0F);
  };
  Floats error = floats(natural.direction);
  Floats residual = floats(natural.gradient);
  Floats search = residual;
  const float length = dot(error, residual);
  for (std::size_t k = 0; k < usual_cg_iterations; ++k) {
    const float size = dot(residual, residual);
    if (size < least_cg_residual) break;
    const Floats image = times_matrix(search);
    const float share = size / dot(search, image);
    for (std::size_t i = 0; i < error.size(); ++i) {
      error[i] -= share * search[i];
      residual[i] -= share * image[i];
    }
    const float kept = dot(residual, residual) / size;
    for (std::size_t i = 0; i < error.size(); ++i) search[i] = residual[i] + kept * search[i];
  }
  return std::sqrt(std::abs(dot(error, times_matrix(error)) / length));
}

/// Where a search in floating point can end. The first is where the exact one ends.
class StepOutcomes {
 public:
  StepOutcomes(const Surrogate& surrogate, const LogitFeatures& features, TrustSettings settings)
      : surrogate_(surrogate),
        settings_(std::move(settings)),
        scores_(features.scores(*surrogate.mdp, surrogate.policy)),
        natural_(natural_direction(surrogate, scores_, settings_.damping)) {}

  /// Whether the usual iterations surely reach the natural direction, to well within `tolerance`.
  [[nodiscard]] bool iterations_suffice(double tolerance) const {
    return shortfall_of_iterations(natural_, settings_.damping) <= tolerance / 20;
  }

  [[nodiscard]] std::vector<Probabilities> of(const Variation& variation) const {
    TrustSettings settings = settings_;
    if (variation.has(fault::kl_reversed)) settings.reversed_kl = !settings.reversed_kl;
    if (variation.has(fault::trpo_step_length_wrong)) settings.kl_limit /= 2;
    const SearchLine line(
        surrogate_, scores_,
        variation.has(fault::fisher_not_inverted) ? natural_.gradient : natural_.direction,
        settings);
    if (!variation.has(fault::trpo_step_not_checked)) return searched(line, 0);
    std::vector<Probabilities> outcomes = {doubles_of(line.at(1, step_bits))};
    const Rational last = power(settings.shrink, static_cast<long>(settings.tries) - 1);
    outcomes.push_back(searched(line, last).front());
    return outcomes;
  }

 private:
  [[nodiscard]] std::vector<Probabilities> searched(const SearchLine& line,
                                                    const Rational& if_none) const {
    const double limit = to_double(settings_.kl_limit);
    const double kl_margin = 1e-3 * limit + step_rounding;
    double gain_margin = 0;
    for (const Rational& term : surrogate_.terms)
      gain_margin += step_rounding * std::abs(to_double(term));
    std::vector<Probabilities> outcomes;
    bool found = false;
    const auto add = [&](const TrialPolicy& trial, bool accepted) {
      outcomes.insert(accepted && !found ? outcomes.begin() : outcomes.end(), doubles_of(trial));
      found = found || accepted;
    };
    Rational share = 1;
    for (std::size_t k = 0; k < settings_.tries; ++k, share *= settings_.shrink) {
      const TrialPolicy trial = line.at(share, step_bits);
      const double room = limit - to_double(trial.kl.midpoint());
      const double gain = to_double(trial.gain.midpoint());
      if (room >= -kl_margin && gain >= -gain_margin) add(trial, room >= 0 && gain > 0);
      if (room > kl_margin && gain > gain_margin) return outcomes;
    }
    add(line.at(if_none, step_bits), true);
    return outcomes;
  }

  const Surrogate& surrogate_;
  TrustSettings settings_;
  LogitFeatures scores_;
  NaturalDirection natural_;
};

/// Compares policies in the states that the surrogate weighs.
class StepGauge {
 public:
  StepGauge(const Surrogate& surrogate, std::span<const double> given, double tolerance)
      : tolerance_(tolerance) {
    PrintedDigits digits;
    for (Index pair = 0; pair < given.size(); ++pair) {
      weights_.push_back(to_double(surrogate.state_weights[surrogate.mdp->state_of(pair)]));
      old_.push_back(to_double(surrogate.policy[pair]));
      if (weights_.back() > 0 && std::isfinite(given[pair])) digits.see(given[pair]);
    }
    for (Index pair = 0; pair < given.size(); ++pair) {
      rounding_ += weights_[pair] * step_rounding;
      // The old probabilities are known in full, however short they are.
      if (weights_[pair] > 0 && given[pair] != old_[pair] && std::isfinite(given[pair])) {
        rounding_ += weights_[pair] * digits.error(given[pair]);
      }
    }
  }

  [[nodiscard]] double gap(std::span<const double> x, std::span<const double> y, Index pair) const {
    if (weights_[pair] == 0) return 0;
    return std::isfinite(x[pair]) ? weights_[pair] * std::abs(x[pair] - y[pair]) : HUGE_VAL;
  }
  [[nodiscard]] double distance(std::span<const double> x, std::span<const double> y) const {
    double sum = 0;
    for (Index pair = 0; pair < x.size(); ++pair) sum += gap(x, y, pair);
    return sum;
  }
  [[nodiscard]] double allowed(const Probabilities& outcome) const {
    return tolerance_ * distance(outcome, old_) + rounding_;
  }
  [[nodiscard]] bool matches(std::span<const double> given,
                             const std::vector<Probabilities>& outcomes) const {
    return std::ranges::any_of(outcomes, [&](const Probabilities& outcome) {
      return distance(given, outcome) <= allowed(outcome);
    });
  }
  /// Whether rounding alone could make a wrong step look like this one.
  [[nodiscard]] bool is_coarse_for(const Probabilities& outcome) const {
    const double length = distance(outcome, old_);
    return length > 0 && rounding_ > std::max(tolerance_, 0.05) * length;
  }

  void measure(const Surrogate& surrogate, std::span<const double> given, bool reversed,
               StepReport& report) const {
    for (Index pair = 0; pair < given.size(); ++pair) {
      if (weights_[pair] == 0) continue;
      const auto [from, to] =
          reversed ? std::pair(given[pair], old_[pair]) : std::pair(old_[pair], given[pair]);
      if (from != 0) report.kl += weights_[pair] * from * std::log(from / to);
      if (old_[pair] > 0) {
        report.gain += to_double(surrogate.terms[pair]) * (given[pair] / old_[pair] - 1);
      }
    }
  }

 private:
  double tolerance_;
  double rounding_ = 0;
  Probabilities weights_;
  Probabilities old_;
};

}  // namespace

std::vector<double> reference_step(const Surrogate& surrogate, const LogitFeatures& features,
                                   const TrustSettings& settings, const Variation& variation) {
  return StepOutcomes(surrogate, features, settings).of(variation).front();
}

StepReport check_step(const Surrogate& surrogate, const LogitFeatures& features,
                      const TrustSettings& settings, std::span<const double> probabilities,
                      double tolerance) {
  const StepOutcomes outcomes(surrogate, features, settings);
  const StepGauge gauge(surrogate, probabilities, tolerance);
  const std::vector<Probabilities> right = outcomes.of({});
  const Probabilities& nearest = *std::ranges::min_element(right, {}, [&](const auto& outcome) {
    return gauge.distance(probabilities, outcome) - gauge.allowed(outcome);
  });
  StepReport report;
  report.distance = gauge.distance(probabilities, nearest);
  report.allowed = gauge.allowed(nearest);
  report.kl_limit = to_double(settings.kl_limit);
  gauge.measure(surrogate, probabilities, settings.reversed_kl, report);
  const Index worst = std::ranges::max(IndexRange(0, nearest.size()), {}, [&](Index pair) {
    return gauge.gap(probabilities, nearest, pair);
  });
  report.worst =
      column_entry(*surrogate.mdp, Shape::by_pair, worst, nearest[worst], probabilities[worst]);

  for (const Fault* fault : step_faults()) {
    const std::vector<Probabilities> faulty = outcomes.of({*fault});
    const auto is_right = [&](const Probabilities& x) { return gauge.matches(x, right); };
    (std::ranges::all_of(faulty, is_right)  ? report.without_effect
     : gauge.matches(probabilities, faulty) ? report.not_excluded
                                            : report.excluded)
        .push_back(fault);
  }
  if (report.distance <= report.allowed) {
    report.verdict = gauge.is_coarse_for(nearest) ? Verdict::inconclusive : Verdict::pass;
    return report;
  }
  const bool is_a_trust_step =
      report.kl <= report.kl_limit * 1.001 + step_rounding && report.gain > 0;
  const bool may_have_stopped_early = is_a_trust_step && !outcomes.iterations_suffice(tolerance);
  report.verdict = may_have_stopped_early ? Verdict::inconclusive : Verdict::fail;
  if (report.verdict == Verdict::fail && report.not_excluded.size() == 1) {
    report.cause = report.not_excluded[0];
  }
  return report;
}

std::string report_text(const StepReport& report, const Mdp& mdp) {
  std::string text = verdict_word(report.verdict) + ": one step of TRPO";
  if (report.verdict == Verdict::inconclusive) {
    text += report.distance <= report.allowed
                ? "; print more digits, or raise the KL limit"
                : "; it gains within the limit, and conjugate gradients may have stopped early";
  }
  return text + '\n' + findings_text(report, mdp, report.worst) +
         finding_text("distance", fmt::format("{:.3g} from the right policy, with {:.3g} allowed",
                                              report.distance, report.allowed)) +
         finding_text("your step", fmt::format("KL {:.6g} of {:g}, gain {:.6g}", report.kl,
                                               report.kl_limit, report.gain));
}

std::string report_json(const StepReport& report, const Mdp& mdp) {
  Sink sink;
  JsonWriter json(sink);
  write_findings(json.begin_object(), report, mdp, report.worst);
  json.member("distance", report.distance).member("allowed", report.allowed);
  json.member("kl", report.kl).member("gain", report.gain).end_object();
  return sink.text();
}

Faults step_faults() {
  return {&fault::trpo_step_not_checked, &fault::trpo_step_length_wrong,
          &fault::fisher_not_inverted, &fault::kl_reversed};
}

}  // namespace rloracle
