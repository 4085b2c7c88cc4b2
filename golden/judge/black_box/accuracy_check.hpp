#pragma once

#include <span>
#include <vector>

#include "rloracle/findings/judgement.hpp"
#include "rloracle/io/run_tables.hpp"
#include "rloracle/judge/black_box/fixed_points.hpp"
#include "rloracle/statistics/frequency_test.hpp"
#include "rloracle/statistics/mean_test.hpp"

namespace rloracle {

/// What the faults of any one-step learner may be in.
inline constexpr Parts accuracy_parts = part::bootstrap | part::episode_stream;

struct AccuracyOptions {
  /// A run is near if no entry is further than this from its range of fixed points.
  double tolerance = 0;
  /// The claim is that more than this share of runs end near.
  double share = 0.5;
  ErrorRates rates{.false_fail = 0.01, .false_pass = 0.01};
  /// The faults to weigh are those of these parts.
  Parts parts = accuracy_parts;
};

/// A cause here says where the runs gather, not that the code is wrong.
struct AccuracyReport : Judgement {
  AccuracyOptions options;
  /// The runs that ended near, of all.
  Frequency near;
  /// 1 less the p-value, on the side of the claim that the runs lean to.
  double confidence = 0;
  double median_distance = 0;
  /// The columns judged, and the one whose median is furthest from the fixed point.
  std::size_t columns = 0;
  SampleColumn worst{};
  double expected = 0;
  double observed = 0;
  /// After INCONCLUSIVE, the fewest further runs that could give a verdict.
  std::size_t more_runs = 0;
  /// Distances are angles in degrees, and entries are those of vectors of length 1.
  bool by_angle = false;
};

[[nodiscard]] double median_of(std::vector<double> values);
[[nodiscard]] Verdict accuracy_verdict(const Frequency& near, const AccuracyOptions& options);
/// That verdict, its confidence and the further runs. Throws InputError for a share outside (0, 1).
[[nodiscard]] AccuracyReport share_report(const Frequency& near, const AccuracyOptions& options);

/// Whether the typical run of a learner ends near its fixed point, by an exact binomial test for a
/// number of runs that was chosen beforehand. `rows` holds one final table after another. Columns
/// that the learner never updates are left out. Throws InputError if none is left, if columns of
/// states and of pairs are mixed, or if there is no row.
[[nodiscard]] AccuracyReport check_accuracy(const Experiment& experiment, bool optimal,
                                            const std::vector<SampleColumn>& columns,
                                            std::span<const double> rows,
                                            const AccuracyOptions& options);

}  // namespace rloracle
