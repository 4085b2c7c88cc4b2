#pragma once

#include <optional>

#include "rloracle/judge/estimators/estimators.hpp"
#include "rloracle/judge/rows/suspect_check.hpp"

namespace rloracle {

struct RowReport : MeanReport {
  Shape shape = Shape::by_state;
  std::vector<Index> columns;
};

/// Judges an estimator's rows in one pass and in bounded memory: against its exact moments and, to
/// name a cause, against those of each known fault. A copy goes on by itself, with no new moments.
class RowCheck {
 public:
  /// Begins with `first_rows`, which should be some hundreds if there are so many; without any, no
  /// allowance is made for printing. Throws InputError if every mean is 0 and there is no
  /// tolerance, and whatever the moments throw.
  RowCheck(const Estimator& estimator, Experiment experiment, const RowCheckOptions& options,
           std::span<const double> first_rows = {});

  /// Whole rows, one after another.
  void add(std::span<const double> rows);
  [[nodiscard]] Verdict verdict() const { return check_.verdict(); }
  [[nodiscard]] RowReport report() const;
  [[nodiscard]] RowPlan plan() const { return check_.plan(); }
  [[nodiscard]] const RowTerms& terms() const { return check_.terms(); }

 private:
  using Suspect = SuspectCheck::Suspect;

  [[nodiscard]] std::optional<Suspect> suspect(const Fault* fault, const Experiment& form) const;
  [[nodiscard]] std::optional<Suspect> fitted_discount(const Fault* fault, std::size_t rows) const;

  Estimator estimator_;
  Experiment experiment_;
  SuspectCheck check_;
  /// The first rows, up to a fixed size, and the columns' sums over the others.
  std::vector<double> kept_;
  std::vector<double> later_sums_;
};

/// What right rows are held to, with the allowance for float32 and none for printing.
[[nodiscard]] std::vector<Hypothesis> expected_columns(const Estimator& estimator,
                                                       const Experiment& experiment);

/// Judges rows of the reference estimator under `sampled` as if they came from `declared`.
[[nodiscard]] RowReport check_sampled(const Estimator& estimator, const Experiment& declared,
                                      const Experiment& sampled, std::size_t rows,
                                      std::uint64_t seed, const RowCheckOptions& options = {});

}  // namespace rloracle
