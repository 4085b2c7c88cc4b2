#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rloracle/findings/judgement.hpp"
#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/faults.hpp"
#include "rloracle/statistics/mean_test.hpp"

// The mean test with known faults as suspects. It knows columns of numbers, and no model.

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
  std::string estimator;
  /// By column.
  std::vector<Hypothesis> expected;
  double tolerance = 0;
  ErrorRates rates;
  std::size_t batch = 1;
};

struct MeanReport : Judgement {
  RowTerms terms;
  MeanTestResult test;
  /// The rows vary far more than declared, and that alone kept them from a verdict.
  bool only_spread_differs = false;
  /// Every value is 0. Countless faults give that, so none is named.
  bool all_zero = false;
};

/// What one form of a known fault would do to the rows.
struct FaultPlan {
  const Fault* fault;
  /// Empty if its moments are out of reach.
  std::vector<Hypothesis> columns;
  double discount = 0;
  Variation variation;
  /// Of the form, if a plan should show it.
  std::string_view name;
  /// The most that it moves a mean. The check fills in this and the next two.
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

/// What decides how far float32 may move a value.
struct RowArithmetic {
  /// The roundings that a value goes through; at least 256 are allowed for.
  double roundings = 0;
  /// How many terms may cancel, and how large each may be.
  double cancelling_terms = 0;
  double input_size = 0;
  /// Every right row is a whole number, which printing without decimals leaves as it is.
  bool whole = false;
};

/// The exact moments of one row, for right code and for each form of each known fault. An upper
/// bound on a deviation serves as well as the deviation.
struct RowClaim {
  std::string estimator;
  /// By column, as a file's header has them. The check itself needs none.
  std::vector<std::string> names;
  std::vector<Hypothesis> expected;
  std::vector<FaultPlan> forms;
  RowArithmetic arithmetic;
  /// In place of the usual default.
  std::optional<double> tolerance;
  /// Right code may have another variance, by a baseline that was not declared.
  bool takes_baseline = false;
};

/// Their rounding allowances hold only the enclosures' own widths.
[[nodiscard]] std::vector<Hypothesis> hypotheses_of(const Moments& moments);

/// The part of η that is for float32.
[[nodiscard]] double arithmetic_allowance(const RowClaim& claim, std::size_t batch);

/// Judges independent rows in one pass and in constant memory: against their exact moments and, to
/// name a cause, against those of each suspect. A copy goes on by itself.
class SuspectCheck {
 public:
  /// One form of one fault.
  struct Suspect {
    FaultPlan form;
    /// Empty if its moments are out of reach.
    std::optional<MeanTest> test;
  };

  /// What the tests of a fault's forms say of it.
  struct Standing {
    bool has_effect = false;
    bool excluded = true;
    /// The discount of a form whose test passes.
    std::optional<double> passing;

    void weigh(const Suspect& one);
  };
  /// May bring further evidence on a fault.
  using Review = std::function<void(const Fault*, const MeanTestResult&, Standing&)>;

  /// `first_rows` only show how many digits are printed, and must still be added. They should be
  /// some hundreds if there are so many. Throws InputError if every mean is 0 and there is no
  /// tolerance.
  SuspectCheck(const RowClaim& claim, const RowCheckOptions& options,
               std::span<const double> first_rows = {});

  /// From the moments of a single row. Empty if the form moves no mean.
  [[nodiscard]] std::optional<Suspect> suspect(FaultPlan form) const;
  /// The same from columns that already allow for the batch and for rounding.
  [[nodiscard]] std::optional<Suspect> tested(FaultPlan form) const;
  /// Lists a fault, with a form of it if that has an effect. It must precede all rows.
  void watch(const Fault* fault, std::optional<Suspect> form = {});

  /// Whole rows, one after another.
  void add(std::span<const double> rows);
  [[nodiscard]] Verdict verdict() const { return test_.result().verdict; }
  [[nodiscard]] MeanReport report(const Review& review = {}) const;
  [[nodiscard]] RowPlan plan() const;

  [[nodiscard]] const RowTerms& terms() const { return terms_; }
  [[nodiscard]] const std::vector<Suspect>& suspects() const { return suspects_; }
  /// Means that differ by no more than this count as equal.
  [[nodiscard]] double arithmetic() const { return arithmetic_; }

 private:
  [[nodiscard]] std::vector<Hypothesis> allowing(std::vector<Hypothesis> single,
                                                 std::size_t batch) const;

  double arithmetic_;
  bool takes_baseline_;
  /// η by column.
  std::vector<double> allowances_;
  RowTerms terms_;
  MeanTest test_;
  std::vector<const Fault*> faults_;
  bool all_zero_ = true;
  std::vector<Suspect> suspects_;
};

}  // namespace rloracle
