#include "rloracle/judge/black_box/accuracy_check.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/core/errors.hpp"
#include "rloracle/judge/estimators/estimators.hpp"

namespace rloracle {
namespace {

/// By entry: the least and the greatest value at a fixed point.
class Destination {
 public:
  Destination(const Experiment& experiment, const LearningGoal& goal) {
    const FixedRange range = fixed_range(experiment, goal);
    for (const Enclosure& value : range.least) least.push_back(to_double(value.midpoint()));
    for (const Enclosure& value : range.greatest) greatest.push_back(to_double(value.midpoint()));
  }

  [[nodiscard]] double nearest(Index entry, double value) const {
    return std::max(least[entry], std::min(value, greatest[entry]));
  }
  [[nodiscard]] double distance(Index entry, double value) const {
    return std::abs(value - nearest(entry, value));
  }

  std::vector<double> least;
  std::vector<double> greatest;
};

/// The final tables, in the columns that the learner updates.
class FinalTables {
 public:
  FinalTables(const Experiment& experiment, const LearningGoal& goal,
              const std::vector<SampleColumn>& columns, std::span<const double> rows)
      : rows_(rows), width_(columns.size()) {
    const std::vector<bool> updated = updated_pairs(experiment, goal);
    const auto is_updated = [&](Index pair) { return updated[pair]; };
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const SampleColumn& column = columns[place];
      if (column.action.has_value() != (goal.shape == Shape::by_pair)) {
        throw InputError(
            "some columns name states and others state:action; give one table to a row");
      }
      if (column.action ? column.pair && updated[*column.pair]
                        : std::ranges::any_of(experiment.mdp->pairs(column.state), is_updated)) {
        judged_.push_back({place, column.pair.value_or(column.state)});
      }
    }
    if (judged_.empty()) {
      throw InputError("no column names an entry that the learner updates; give the whole table");
    }
  }

  [[nodiscard]] std::size_t runs() const { return rows_.size() / width_; }

  /// Each run's largest error.
  [[nodiscard]] std::vector<double> distances(const Destination& point) const {
    std::vector<double> largest(runs());
    for (std::size_t run = 0; run < runs(); ++run) {
      for (const Judged& column : judged_) {
        largest[run] = std::max(largest[run], point.distance(column.entry, value(run, column)));
      }
    }
    return largest;
  }
  [[nodiscard]] Frequency within(double radius, const Destination& point) const {
    const auto hits =
        std::ranges::count_if(distances(point), [&](double d) { return d <= radius; });
    return {static_cast<std::size_t>(hits), runs()};
  }
  /// How far `x` reaches beyond `y`, or `y` beyond `x`.
  [[nodiscard]] double gap(const Destination& x, const Destination& y) const {
    double largest = 0;
    for (const Judged& c : judged_) {
      largest = std::max({largest, std::abs(x.least[c.entry] - y.least[c.entry]),
                          std::abs(x.greatest[c.entry] - y.greatest[c.entry])});
    }
    return largest;
  }

  void describe(const Destination& point, const std::vector<SampleColumn>& columns,
                AccuracyReport& report) const {
    report.columns = judged_.size();
    report.median_distance = median_of(distances(point));
    double most = -1;
    for (const Judged& column : judged_) {
      std::vector<double> values(runs());
      for (std::size_t run = 0; run < runs(); ++run) values[run] = value(run, column);
      const double middle = median_of(std::move(values));
      if (point.distance(column.entry, middle) <= most) continue;
      most = point.distance(column.entry, middle);
      report.worst = columns[column.place];
      report.expected = point.nearest(column.entry, middle);
      report.observed = middle;
    }
  }

 private:
  struct Judged {
    std::size_t place;
    Index entry;
  };

  /// A run that ended in NaN is infinitely far.
  [[nodiscard]] double value(std::size_t run, const Judged& column) const {
    return std::fmin(rows_[run * width_ + column.place], std::numeric_limits<double>::infinity());
  }

  std::span<const double> rows_;
  std::size_t width_;
  std::vector<Judged> judged_;
};

/// The chances of so many near runs or more, and of so few or fewer, at the claimed share.
std::pair<double, double> binomial_tails(const Frequency& near, double share) {
  return {binomial_tail(share, near),
          binomial_tail(1 - share, {near.trials - near.hits, near.trials})};
}

/// Runs gather at a fault's fixed point if they pass there, within the tolerance and within a
/// quarter of that point's distance from the true one.
void weigh_fault(const Fault& fault, const Experiment& experiment, const LearningGoal& goal,
                 const FinalTables& tables, const Destination& truth, AccuracyReport& report,
                 std::vector<std::pair<const Fault*, double>>& gathered) {
  bool moves = false;
  bool stays_open = false;
  for (const Experiment& form : with_fault(experiment, fault)) {
    if (!has_known_fixed_point(form.variation)) return;
    std::optional<Destination> point;
    try {
      point.emplace(form, goal);
    } catch (const Error&) {  // It has none, or none within the limits.
      moves = stays_open = true;
      continue;
    }
    const double gap = tables.gap(*point, truth);
    if (gap <= 1e-9 * to_double(input_size(experiment))) {
      // Runs that are not far from the truth leave such a form open.
      stays_open =
          stays_open || (&fault != &fault::wrong_discount && report.verdict != Verdict::fail);
      continue;
    }
    moves = true;
    const auto verdict_within = [&](double radius) {
      return accuracy_verdict(tables.within(radius, *point), report.options);
    };
    stays_open = stays_open || verdict_within(report.options.tolerance) != Verdict::fail;
    if (verdict_within(std::min(report.options.tolerance, gap / 4)) == Verdict::pass &&
        (gathered.empty() || gathered.back().first != &fault)) {
      gathered.emplace_back(&fault, to_double(form.discount));
    }
  }
  (!moves       ? report.without_effect
   : stays_open ? report.not_excluded
                : report.excluded)
      .push_back(&fault);
}

}  // namespace

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2] / 2 + values[values.size() / 2] / 2;
}

Verdict accuracy_verdict(const Frequency& near, const AccuracyOptions& options) {
  const auto [so_many, so_few] = binomial_tails(near, options.share);
  if (so_many <= options.rates.false_pass) return Verdict::pass;
  return so_few <= options.rates.false_fail ? Verdict::fail : Verdict::inconclusive;
}

AccuracyReport share_report(const Frequency& near, const AccuracyOptions& options) {
  if (std::isnan(options.share) || options.share <= 0 || options.share >= 1)
    throw InputError("the share must be between 0 and 1");
  AccuracyReport report{.options = options, .near = near};
  const auto [so_many, so_few] = binomial_tails(report.near, options.share);
  report.confidence = 1 - (report.near.share() > options.share ? so_many : so_few);
  report.verdict = accuracy_verdict(report.near, options);
  for (std::size_t more = 1; report.verdict == Verdict::inconclusive && report.more_runs == 0;
       more += 1 + more / 100) {
    for (const std::size_t hits : {report.near.hits, report.near.hits + more}) {
      if (accuracy_verdict({hits, report.near.trials + more}, options) != Verdict::inconclusive) {
        report.more_runs = more;
      }
    }
  }
  return report;
}

AccuracyReport check_accuracy(const Experiment& experiment, bool optimal,
                              const std::vector<SampleColumn>& columns,
                              std::span<const double> rows, const AccuracyOptions& options) {
  if (rows.empty() || columns.empty()) throw InputError("there is no row; write one for each run");
  const LearningGoal goal{optimal, columns[0].action ? Shape::by_pair : Shape::by_state};
  const FinalTables tables(experiment, goal, columns, rows);
  const Destination truth(experiment, goal);

  AccuracyReport report = share_report(tables.within(options.tolerance, truth), options);
  tables.describe(truth, columns, report);

  std::vector<std::pair<const Fault*, double>> gathered;
  for (const Fault* fault : faults_of(options.parts)) {
    weigh_fault(*fault, experiment, goal, tables, truth, report, gathered);
  }
  if (report.verdict == Verdict::fail && gathered.size() == 1) {
    std::tie(report.cause, report.cause_discount) = gathered[0];
  }
  return report;
}

}  // namespace rloracle
