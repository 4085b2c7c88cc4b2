#include "rloracle/judge/black_box/angle_check.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rollouts/rollout_moments.hpp"

namespace rloracle {
namespace {

/// Of length 1; empty if there is none.
using Direction = std::vector<double>;

/// Directions that are closer, in degrees, differ by rounding alone.
constexpr double least_turn = 1e-4;

Direction direction_of(std::span<const double> x) {
  double length = 0;
  for (const double entry : x) length = std::hypot(length, entry);
  if (length == 0 || !std::isfinite(length)) return {};
  Direction unit;
  for (const double entry : x) unit.push_back(entry / length);
  return unit;
}

/// What has no direction is as far as can be. Unlike the arc cosine, this keeps small angles.
double degrees_apart(const Direction& x, const Direction& y) {
  if (x.empty() || y.empty()) return 180;
  double difference = 0;
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    difference = std::hypot(difference, x[i] - y[i]);
    sum = std::hypot(sum, x[i] + y[i]);
  }
  return 360 / std::numbers::pi * std::atan2(difference, sum);
}

class AngleCheck {
 public:
  AngleCheck(const Estimator& estimator, const Experiment& experiment, std::span<const double> rows,
             bool normalised)
      : estimator_(estimator),
        experiment_(experiment),
        normalised_(normalised),
        truth_(expected(experiment)) {
    if (truth_.empty()) {
      throw DomainError(
          "the expected update is 0 to within rounding, so it has no direction; give another "
          "--policy or --table");
    }
    for (; !rows.empty(); rows = rows.subspan(truth_.size())) {
      runs_.push_back(direction_of(rows.first(truth_.size())));
    }
  }

  [[nodiscard]] AccuracyReport report(const AccuracyOptions& options) const {
    AccuracyReport report = share_report(within(options.tolerance, truth_), options);
    describe(report);
    std::vector<std::pair<const Fault*, double>> gathered;
    for (const Fault* fault : faults_of(estimator_.parts)) {
      if (const auto discount = weigh(*fault, report)) gathered.emplace_back(fault, *discount);
    }
    if (report.verdict == Verdict::fail && gathered.size() == 1) {
      std::tie(report.cause, report.cause_discount) = gathered[0];
    }
    return report;
  }

 private:
  [[nodiscard]] Direction expected(const Experiment& form) const {
    std::vector<double> means;
    bool is_clear = false;
    for (const Enclosure& mean :
         estimator_.moments(normalised_ ? with_normalised_advantages(form) : form).mean) {
      means.push_back(to_double(mean.midpoint()));
      is_clear = is_clear || abs(mean.midpoint()) > 1'000'000 * mean.width();
    }
    return is_clear ? direction_of(means) : Direction();
  }

  [[nodiscard]] Frequency within(double degrees, const Direction& direction) const {
    const auto hits = std::ranges::count_if(
        runs_, [&](const Direction& run) { return degrees_apart(run, direction) <= degrees; });
    return {static_cast<std::size_t>(hits), runs_.size()};
  }

  template <class Measure>
  [[nodiscard]] double median_run(Measure measure) const {
    std::vector<double> values(runs_.size());
    std::ranges::transform(runs_, values.begin(), measure);
    return median_of(std::move(values));
  }

  void describe(AccuracyReport& report) const {
    report.by_angle = true;
    report.columns = truth_.size();
    report.median_distance =
        median_run([&](const Direction& run) { return degrees_apart(run, truth_); });
    const std::vector<Index> pairs = estimator_.columns(experiment_);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const double middle =
          median_run([&](const Direction& run) { return run.empty() ? 0 : run[i]; });
      if (i > 0 && std::abs(middle - truth_[i]) <= std::abs(report.observed - report.expected))
        continue;
      const Mdp& mdp = *experiment_.mdp;
      report.worst = {mdp.state_of(pairs[i]), mdp.action_of(pairs[i]), pairs[i]};
      report.expected = truth_[i];
      report.observed = middle;
    }
  }

  /// Lists the fault in the report. If the runs pass around one of its directions, within the angle
  /// and within a quarter of its turn from the true one, returns the discount that goes with it.
  std::optional<double> weigh(const Fault& fault, AccuracyReport& report) const {
    std::vector<const Fault*>* list = &report.without_effect;
    std::optional<double> discount;
    for (const Experiment& form : with_fault(experiment_, fault)) {
      Direction direction;
      try {
        direction = expected(form);
      } catch (const Error&) {  // It is past the limits, or on an edge of the clip.
        direction.clear();
      }
      const double turn = degrees_apart(direction, truth_);
      if (turn <= least_turn) continue;
      const auto verdict = [&](double degrees) {
        return accuracy_verdict(within(degrees, direction), report.options);
      };
      if (direction.empty() || verdict(report.options.tolerance) != Verdict::fail) {
        list = &report.not_excluded;
      } else if (list == &report.without_effect) {
        list = &report.excluded;
      }
      if (verdict(std::min(report.options.tolerance, turn / 4)) == Verdict::pass) {
        discount = to_double(form.discount);
      }
    }
    list->push_back(&fault);
    return discount;
  }

  const Estimator& estimator_;
  const Experiment& experiment_;
  bool normalised_;
  Direction truth_;
  std::vector<Direction> runs_;
};

}  // namespace

AccuracyReport check_angle(const Estimator& estimator, const Experiment& experiment,
                           std::span<const double> rows, const AccuracyOptions& options,
                           bool normalised) {
  if ((estimator.settings & takes::rollouts) == 0) {
    throw InputError(fmt::format("an angle is for a2c or ppo, not {}", estimator.name));
  }
  if (std::isnan(options.tolerance) || options.tolerance <= 0 || options.tolerance > 90)
    throw InputError("the angle must be above 0 and at most 90 degrees");
  if (rows.empty() || rows.size() % estimator.columns(experiment).size() != 0)
    throw InputError("there is no whole row; write one for each run");
  return AngleCheck(estimator, experiment, rows, normalised).report(options);
}

}  // namespace rloracle
