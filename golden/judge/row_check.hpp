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
  /// Each row is the mean of so many independent ones.
  std::size_t batch = 1;
};

/// What rows are judged by.
struct RowTerms {
  std::string_view estimator;
  Shape shape = Shape::by_state;
  std::vector<Index> columns;
  /// By column.
  std::vector<Hypothesis> expected;
  double tolerance = 0;
  ErrorRates rates;
  std::size_t batch = 1;
};

struct RowReport : Judgement {
  RowTerms terms;
  MeanTestResult test;
};

/// What one form of a known fault would do to the rows.
struct FaultPlan {
  const Fault* fault;
  double discount;
  Variation variation;
  /// Empty if its moments are out of reach.
  std::vector<Hypothesis> columns;
  /// The most that it moves a mean.
  double shift = 0;
  /// About when half of all samples have failed; infinite if that cannot be said.
  double rows_to_fail = 0;
  /// The rows within which its own test nearly always passes, as naming it requires.
  double rows_to_name = 0;
};

struct RowPlan {
  RowTerms terms;
  /// The rows within which right code nearly always passes.
  double rows_to_pass = 0;
  std::vector<FaultPlan> faults;
  std::vector<const Fault*> without_effect;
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
  [[nodiscard]] Verdict verdict() const { return test_->result().verdict; }
  [[nodiscard]] RowReport report() const;
  [[nodiscard]] RowPlan plan() const;
  [[nodiscard]] const RowTerms& terms() const { return terms_; }

 private:
  /// One form of one fault, unless it changes no mean.
  struct Suspect {
    FaultPlan form;
    /// Empty if its moments are out of reach.
    std::optional<MeanTest> test;
  };

  /// With the allowances for rounding.
  [[nodiscard]] std::vector<Hypothesis> hypotheses(std::vector<Hypothesis> single) const;
  [[nodiscard]] std::optional<Suspect> tested(FaultPlan form) const;
  [[nodiscard]] std::optional<Suspect> suspect(const Fault* fault, const Experiment& form) const;
  [[nodiscard]] std::optional<Suspect> fitted_discount(const Fault* fault, std::size_t rows) const;

  Estimator estimator_;
  Experiment experiment_;
  RowTerms terms_;
  /// The part of η that is for arithmetic, and all of it by column.
  double arithmetic_ = 0;
  std::vector<double> allowances_;
  std::optional<MeanTest> test_;
  std::vector<Suspect> suspects_;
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
