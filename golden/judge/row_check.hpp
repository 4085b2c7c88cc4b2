#pragma once

#include <optional>

#include "rloracle/judge/estimators.hpp"
#include "rloracle/judge/judgement.hpp"
#include "rloracle/statistics/mean_test.hpp"

namespace rloracle {

struct RowCheckOptions {
  /// ε; by default a twentieth of the largest absolute mean.
  std::optional<double> tolerance;
  /// η; by default enough for float32 arithmetic and for the digits that the first rows show.
  std::optional<double> rounding;
  ErrorRates rates;
};

struct RowReport : Judgement {
  MeanTestResult test;
  /// That of the worst column.
  Hypothesis expected;
  double tolerance = 0;
};

/// Judges an estimator's rows in one pass: against its exact moments and, to name a cause, against
/// those of each known fault.
class RowCheck {
 public:
  /// Begins with `first_rows`, which should be some hundreds if there are so many. Throws
  /// InputError if every mean is 0 and there is no tolerance, and whatever the moments throw.
  RowCheck(const Estimator& estimator, const Experiment& experiment, const RowCheckOptions& options,
           std::span<const double> first_rows);

  /// Whole rows, one after another.
  void add(std::span<const double> rows);
  [[nodiscard]] RowReport report() const;

 private:
  /// One form of one fault.
  struct Suspect {
    const Fault* fault;
    double discount;
    /// Empty if its moments are out of reach, or if it has no effect.
    std::optional<MeanTest> test;
    bool has_effect = true;
  };

  std::vector<const Fault*> faults_;
  std::vector<Hypothesis> hypotheses_;
  double tolerance_;
  std::optional<MeanTest> test_;
  std::vector<Suspect> suspects_;
};

/// Judges rows of the reference estimator under `sampled` as if they came from `declared`.
[[nodiscard]] RowReport check_sampled(const Estimator& estimator, const Experiment& declared,
                                      const Experiment& sampled, std::size_t rows,
                                      std::uint64_t seed, const RowCheckOptions& options = {});

}  // namespace rloracle
