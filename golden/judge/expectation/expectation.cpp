#include "rloracle/judge/expectation/expectation.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/judge/subject.hpp"
#include "rloracle/moments/episode_moments.hpp"
#include "rloracle/rules/episode_estimate.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {
namespace {

/// Of the steps that follow an episode in a batch, those that a fault is taken to read.
constexpr std::size_t batch_lookahead = 256;

Experiment with_judged_columns(const Estimator& estimator, Experiment experiment) {
  if (experiment.columns.empty()) experiment.columns = usual_columns(estimator, *experiment.mdp);
  return experiment;
}

double largest_finite(std::span<const double> values) {
  double largest = 0;
  for (const double x : values)
    largest = std::isfinite(x) ? std::max(largest, std::abs(x)) : largest;
  return largest;
}

/// Whether no entry is further off than its bound. NaN matches NaN.
bool within_bounds(std::span<const double> x, std::span<const double> y,
                   std::span<const double> bounds) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!(std::abs(x[i] - y[i]) <= bounds[i]) && !(std::isnan(x[i]) && std::isnan(y[i])))
      return false;
  }
  return true;
}

/// Whole numbers count as rounded to units only if they are the reference's, so rounded.
void allow_for_printing(std::span<const double> estimates, std::span<const double> reference,
                        std::vector<double>& bounds) {
  PrintedDigits digits;
  for (const double value : estimates) digits.see(value);
  std::vector<double> to_units = bounds;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    bounds[i] += digits.error(largest_finite(estimates.subspan(i, 1)));
    to_units[i] = std::max(bounds[i], to_units[i] + 0.5);
  }
  if (digits.all_whole() && largest_finite(estimates) > 0 &&
      !within_bounds(estimates, reference, bounds) &&
      within_bounds(estimates, reference, to_units)) {
    bounds = to_units;
  }
}

/// How far dividing by the group's deviation can magnify an error in one of its returns.
double deviation_gain(const std::vector<Episode<Rational>>& group,
                      EpisodeEstimate<Rational>& return_of) {
  std::vector<Rational> returns;
  returns.reserve(group.size());
  for (const Episode<Rational>& episode : group) returns.push_back(return_of({&episode, 1})[0]);
  const auto [least, most] = std::ranges::minmax(returns);
  if (least == most) return 1;
  // The deviation is at least the range over √(2k - 2), and a standard score is at most √k.
  const auto k = static_cast<double>(group.size());
  return std::sqrt(2 * k - 2) * (1 + std::sqrt(k)) / to_double(most - least);
}

}  // namespace

/// The estimates under test, beside the reference's.
struct ExpectationCheck::Comparison {
  std::span<const double> estimates;
  /// By estimate.
  std::vector<double> estimate_bounds;
  /// By column.
  std::vector<double> expected;
  std::vector<double> observed;
  std::vector<double> arithmetic;
  std::vector<double> bounds;
};

ExpectationCheck::ExpectationCheck(const Estimator& estimator, Experiment experiment)
    : estimator_(estimator),
      rule_(episode_rule_of(estimator)),
      experiment_(with_judged_columns(estimator, std::move(experiment))),
      list_(rule_, experiment_, EpisodeList::ordered) {
  for (const EpisodeList::Group& group : list_.groups()) {
    if (episodes()[group.members[0]].steps.empty()) continue;
    rows_.push_back(group);
    probabilities_.push_back(to_double(group.probability));
  }
  if (rows_.empty()) throw DomainError("every start state is terminal; give another --start");
}

template <class Scalar>
std::vector<double> ExpectationCheck::estimates_in(const Experiment& run) const {
  std::vector<EpisodeStep<Scalar>> batch;
  std::vector<std::size_t> firsts;
  for (const EpisodeList::Entry& episode : episodes()) {
    firsts.push_back(batch.size());
    for (const EpisodeStep<Rational>& step : episode.steps) {
      batch.push_back({static_cast<Scalar>(to_double(step.reward)), step.state, step.pair,
                       step.next_state, step.terminated, step.truncated});
    }
  }
  Experiment in_columns = run;
  in_columns.columns = experiment_.columns;
  EpisodeEstimate<Scalar> estimate(rule_, in_columns);
  const bool crosses = run.variation.has(fault::return_crosses_episode);
  const std::size_t ahead = crosses ? batch_lookahead : reads_later_episodes(run.variation) ? 1 : 0;
  std::vector<double> values;
  std::vector<Episode<Scalar>> group;
  for (const EpisodeList::Group& row : rows_) {
    group.clear();
    for (const std::size_t i : row.members) {
      const std::size_t length = episodes()[i].steps.size();
      const std::span<const EpisodeStep<Scalar>> rest = std::span(batch).subspan(firsts[i]);
      group.push_back({rest.first(std::min(rest.size(), length + ahead)), length,
                       firsts[i] > 0 && batch[firsts[i] - 1].terminated});
    }
    std::ranges::copy(estimate(group), std::back_inserter(values));
  }
  return values;
}

std::vector<double> ExpectationCheck::estimates_of(const Experiment& run) const {
  return run.coding.float32 ? estimates_in<float>(run) : estimates_in<double>(run);
}

std::vector<double> ExpectationCheck::expectation(std::span<const double> values) const {
  std::vector<double> sums(experiment_.columns.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const std::size_t first = begins_at_each_state(rule_) ? rows_[row].origin : 0;
    for (std::size_t i = 0; i < width(); ++i) {
      sums[first + i] += probabilities_[row] * values[row * width() + i];
    }
  }
  return sums;
}

/// An estimate from L steps is a sum of products, each of which passes through at most 4L + 16
/// roundings, those of its inputs included. So it is off by at most about that many roundoffs of
/// the sum of the products' magnitudes, in whatever order it is computed.
std::vector<double> ExpectationCheck::arithmetic_bounds(std::span<const double> estimates,
                                                        double roundoff) const {
  const double largest_entry = to_double(largest_magnitude(experiment_.table));
  const std::vector<Rational> ratios =
      rule_ == EpisodeRule::ordinary_is ? importance_ratios(experiment_) : std::vector<Rational>();
  std::vector<double> sizes;
  for (const EpisodeList::Entry& episode : episodes()) {
    double size = 0;
    double weight = 1;
    for (const EpisodeStep<Rational>& step : episode.steps) {
      size += std::abs(to_double(step.reward)) + 2 * largest_entry;
      if (!ratios.empty()) weight *= to_double(ratios[step.pair]);
    }
    sizes.push_back(size * weight);
  }
  // A baseline that was not declared shows its size in the estimates.
  const double undeclared = is_gradient(rule_) ? largest_finite(estimates) : 0;
  EpisodeEstimate<Rational> return_of(EpisodeRule::plain_return, experiment_);
  std::vector<double> bounds;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    double steps = 0;
    double size = 0;
    for (const std::size_t i : rows_[row].members) {
      steps += static_cast<double>(episodes()[i].steps.size());
      size += sizes[i];
    }
    if (experiment_.variation.has(fault::data_dependent_scaling["deviation"])) {
      size *= deviation_gain(list_.members(rows_[row]), return_of);
    }
    const double terms =
        begins_at_each_state(rule_) ? 1 : steps / static_cast<double>(rows_[row].members.size());
    for (const double value : estimates.subspan(row * width(), width())) {
      const double own = largest_finite({&value, 1});
      const double weighted_sum = 0x1p-52 * static_cast<double>(rows_.size() + 1) * own;
      bounds.push_back(roundoff * (4 * steps + 16) * (terms * (size + undeclared) + own) +
                       weighted_sum);
    }
  }
  return bounds;
}

ExpectationReport ExpectationCheck::judge(std::span<const double> estimates,
                                          const ExpectationOptions& options) const {
  if (estimates.size() != rows_.size() * width()) {
    throw InputError(fmt::format(
        "the list has {} rows, but there are estimates for {}; give one row for each, in order, "
        "and "
        "the same settings as for the list",
        rows_.size(), static_cast<double>(estimates.size()) / static_cast<double>(width())));
  }
  Comparison c{estimates, arithmetic_bounds(estimates, options.float64 ? 0x1p-52 : 0x1p-24)};
  if (options.rounding) std::ranges::fill(c.estimate_bounds, *options.rounding);
  for (const Enclosure& mean :
       episode_moments(rule_, experiment_, beyond_doubles(experiment_)).mean) {
    c.expected.push_back(to_double(mean.midpoint()));
  }
  c.observed = expectation(estimates);
  c.bounds = c.arithmetic = expectation(c.estimate_bounds);
  const std::vector<double> reference = estimates_of(experiment_);
  if (options.printed && !options.rounding) {
    allow_for_printing(estimates, reference, c.estimate_bounds);
    // Short numbers that agree without this allowance were not cut.
    if (!within_bounds(c.observed, c.expected, c.bounds)) c.bounds = expectation(c.estimate_bounds);
  }

  ExpectationReport report{.rows = rows_.size()};
  const auto excess = [&](std::size_t i) {
    const double error = std::abs(c.observed[i] - c.expected[i]);
    return std::isnan(error) ? HUGE_VAL : error == 0 ? 0 : error / c.bounds[i];
  };
  const std::size_t worst =
      std::ranges::max(std::views::iota(std::size_t{0}, c.expected.size()), {}, excess);
  report.worst = experiment_.columns[worst];
  report.expected = c.expected[worst];
  report.observed = c.observed[worst];
  report.bound = c.bounds[worst];
  const double scale = largest_finite(c.expected);
  const double inputs = to_double(input_size(experiment_));
  report.tolerance = options.tolerance.value_or((scale > 0x1p-60 * inputs ? scale : inputs) / 20);
  // The true bias is within one bound of the observed one.
  const bool is_sharp = 2 * std::ranges::max(c.bounds) <= report.tolerance;
  report.verdict = excess(worst) > 1 ? Verdict::fail
                   : is_sharp        ? Verdict::pass
                                     : Verdict::inconclusive;
  report.same_estimates = within_bounds(estimates, reference, c.estimate_bounds);
  weigh_faults(c, report);
  return report;
}

void ExpectationCheck::weigh_faults(const Comparison& c, ExpectationReport& report) const {
  struct Match {
    const Fault* fault;
    double discount;
  };
  std::vector<Match> by_estimates;
  std::vector<Match> by_expectation;
  const auto note = [](std::vector<Match>& matches, const Match& match) {
    if (matches.empty() || matches.back().fault != match.fault) matches.push_back(match);
  };
  for (const Fault* fault : faults_of(estimator_.parts)) {
    bool has_effect = false;
    bool excluded = true;
    for (const Experiment& form : with_fault(experiment_, *fault)) {
      const Match match{fault, to_double(form.discount)};
      std::vector<double> faulty;
      try {
        faulty = estimates_of(form);
      } catch (const LimitError&) {  // its estimates are infinite
        has_effect = true;
        continue;
      }
      if (within_bounds(c.estimates, faulty, c.estimate_bounds)) note(by_estimates, match);
      const std::vector<double> means = expectation(faulty);
      if (within_bounds(means, c.expected, c.arithmetic)) continue;
      has_effect = true;
      if (!within_bounds(means, c.observed, c.bounds)) continue;
      excluded = false;
      note(by_expectation, match);
    }
    (!has_effect ? report.without_effect
     : excluded  ? report.excluded
                 : report.not_excluded)
        .push_back(fault);
  }
  report.all_zero = std::ranges::all_of(c.estimates, [](double x) { return x == 0; });
  if (report.all_zero) return;
  if (!report.same_estimates && by_estimates.size() == 1) report.same_as = by_estimates[0].fault;
  const std::vector<Match>& matches = by_estimates.empty() ? by_expectation : by_estimates;
  if (report.verdict == Verdict::fail && matches.size() == 1) {
    report.cause = matches[0].fault;
    report.cause_discount = matches[0].discount;
  }
}

}  // namespace rloracle
