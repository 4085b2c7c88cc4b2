#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "rloracle/statistics/verdict.hpp"

namespace rloracle {

/// What is claimed of one column.
struct Hypothesis {
  double mean = 0;
  /// At least the true standard deviation.
  double deviation = 0;
  /// η: how far rounding may move a value. It must be positive if the deviation is not.
  double rounding = 0;
};

struct ErrorRates {
  double false_fail = 1e-6;
  double false_pass = 1e-6;
};

struct MeanTestResult {
  Verdict verdict = Verdict::inconclusive;
  std::size_t rows = 0;
  /// ln F and ln P.
  double log_fail_evidence = 0;
  double log_pass_evidence = 0;
  /// After FAIL, the column with the most evidence of bias; otherwise, that furthest from a PASS.
  std::size_t worst = 0;
  double observed_mean = 0;
  /// The worst column's sample deviation, as a multiple of the claimed one with its rounding.
  double observed_spread = 0;
  /// Whether any column's mean error is beyond rounding by over 4.5 of its own standard errors.
  bool shows_shift = false;
  /// After INCONCLUSIVE, an estimate of the further rows that a verdict needs.
  double more_rows = 0;
};

/// A test of the means of independent rows, in constant memory; docs/checks.md has the formulas.
///
/// If the hypotheses hold, F is a nonnegative supermartingale, so FAIL has probability at most
/// `false_fail`. If a column has bias of ε (1 + κ²/7) or more, κσ being its root-mean-square error,
/// PASS has probability at most `false_pass`. Both hold however often the result is looked at.
class MeanTest {
 public:
  /// `tolerance` is ε. Throws DomainError unless it and every σ + 2η are positive and finite.
  MeanTest(const std::vector<Hypothesis>& hypotheses, double tolerance, ErrorRates rates = {});

  /// Whole rows, one after another.
  void add(std::span<const double> rows);
  [[nodiscard]] MeanTestResult result() const;

  /// The rows within which right code nearly always passes.
  [[nodiscard]] double rows_to_pass() const;
  /// About when half of all samples have failed, if the columns are really as in `actual`; infinite
  /// if they never do.
  [[nodiscard]] double rows_to_fail(const std::vector<Hypothesis>& actual) const;

 private:
  static constexpr std::size_t stakes = 16;

  /// F's products, by sign and stake, and then P's two.
  static constexpr std::size_t products = 2 * stakes + 2;

  struct Column {
    Hypothesis hypothesis;
    double error_sum = 0;
    /// Of the errors, each divided by σ + 2η.
    double square_sum = 0;
    /// A product is its fraction times 2 to its exponent, so no logarithm is taken per row.
    std::array<double, products> fractions;
    std::array<double, products> exponents{};
  };

  void add_to(Column& column, const double* values, std::size_t count) const;
  /// The sum of squares about the column's own mean, in units of (σ + 2η)².
  [[nodiscard]] double scatter(const Column& column) const;
  /// The ln F at which one product alone gives FAIL.
  [[nodiscard]] double fail_level() const;
  [[nodiscard]] double rows_for_verdict() const;

  std::vector<Column> columns_;
  double tolerance_;
  ErrorRates rates_;
  std::size_t rows_ = 0;
};

}  // namespace rloracle
