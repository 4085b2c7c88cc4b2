#include "rloracle/judge/rows/suspect_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {
namespace {

/// A suspect whose ln F is so far past FAIL is given no more rows.
constexpr double settled_evidence = 50;
constexpr std::size_t rows_between_looks = 1024;
/// Values whose digits are looked at.
constexpr std::size_t most_seen_values = 4096;

/// By column: a bound on the root-mean-square error that printing gives to right rows. That is all
/// that the test needs, and no value of a faulty row can raise it by being huge.
std::vector<double> printing_allowances(const std::vector<Hypothesis>& hypotheses, double batch,
                                        std::span<const double> rows, bool whole) {
  std::vector<double> allowances(hypotheses.size());
  if (rows.empty()) return allowances;
  PrintedDigits digits;
  double largest = 0;
  std::size_t seen = 0;
  for (std::size_t k = 0; k < rows.size() && seen < most_seen_values; ++k) {
    if (rows[k] == 0 || !std::isfinite(rows[k])) continue;
    digits.see(rows[k]);
    largest = std::max(largest, std::abs(rows[k]));
    ++seen;
  }
  if (whole && digits.shows_units(largest)) return allowances;
  std::ranges::transform(hypotheses, allowances.begin(), [&](const Hypothesis& h) {
    return digits.typical_error(std::hypot(h.mean, h.deviation / std::sqrt(batch)));
  });
  return allowances;
}

std::vector<double> rounding_allowances(const RowClaim& claim, const RowCheckOptions& options,
                                        std::span<const double> rows, double arithmetic) {
  std::vector<double> allowances =
      printing_allowances(claim.expected, static_cast<double>(options.batch), rows,
                          claim.arithmetic.whole && options.batch == 1);
  for (double& allowance : allowances)
    allowance = options.rounding.value_or(allowance + arithmetic);
  return allowances;
}

double tolerance_for(const RowClaim& claim, const RowCheckOptions& options, double arithmetic) {
  if (options.tolerance) return *options.tolerance;
  if (claim.tolerance) return *claim.tolerance;
  double largest_mean = 0;
  for (const Hypothesis& h : claim.expected)
    largest_mean = std::max(largest_mean, std::abs(h.mean));
  if (largest_mean <= arithmetic) {
    throw InputError(
        "every expected mean is 0 to within rounding, so none sets a scale; give --tolerance, the "
        "smallest bias that must not pass");
  }
  return largest_mean / 20;
}

}  // namespace

std::vector<Hypothesis> hypotheses_of(const Moments& moments) {
  std::vector<Hypothesis> hypotheses;
  hypotheses.reserve(moments.mean.size());
  for (std::size_t i = 0; i < moments.mean.size(); ++i) {
    const double mean = to_double(moments.mean[i].midpoint());
    hypotheses.push_back({mean, std::sqrt(to_double(moments.variance[i].upper)) * (1 + 0x1p-50),
                          to_double(moments.mean[i].width()) + std::abs(mean) * 0x1p-52 +
                              std::numeric_limits<double>::min()});
  }
  return hypotheses;
}

/// Some units of 2^-24 for each rounding of a typical value, and for each cancellation among the
/// inputs. The floor also covers an episode cut where γ^t is below 10^-5.
double arithmetic_allowance(const RowClaim& claim, std::size_t batch) {
  double typical = 0;
  for (const Hypothesis& h : claim.expected)
    typical = std::max(typical, std::abs(h.mean) + h.deviation);
  const double roundings =
      std::clamp(claim.arithmetic.roundings + static_cast<double>(batch), 256.0, 32768.0);
  const double cancelling = std::min(claim.arithmetic.cancelling_terms, 8192.0);
  return 0x1p-22 * (roundings * typical + 2 * cancelling * claim.arithmetic.input_size) +
         std::numeric_limits<double>::min();
}

void SuspectCheck::Standing::weigh(const Suspect& one) {
  const Verdict verdict = one.test ? one.test->result().verdict : Verdict::inconclusive;
  has_effect = true;
  excluded = excluded && verdict == Verdict::fail;
  if (verdict == Verdict::pass) passing = one.form.discount;
}

SuspectCheck::SuspectCheck(const RowClaim& claim, const RowCheckOptions& options,
                           std::span<const double> first_rows)
    : arithmetic_(arithmetic_allowance(claim, options.batch)),
      takes_baseline_(claim.takes_baseline),
      allowances_(rounding_allowances(claim, options, first_rows, arithmetic_)),
      terms_{claim.estimator, allowing(claim.expected, options.batch),
             tolerance_for(claim, options, arithmetic_), options.rates, options.batch},
      test_(terms_.expected, terms_.tolerance, options.rates) {
  for (const FaultPlan& form : claim.forms) watch(form.fault, suspect(form));
}

std::vector<Hypothesis> SuspectCheck::allowing(std::vector<Hypothesis> single,
                                               std::size_t batch) const {
  for (std::size_t i = 0; i < single.size(); ++i) {
    single[i].deviation /= std::sqrt(static_cast<double>(batch));
    single[i].rounding += allowances_[i];
  }
  return single;
}

std::optional<SuspectCheck::Suspect> SuspectCheck::suspect(FaultPlan form) const {
  if (form.columns.empty()) {
    form.rows_to_fail = form.rows_to_name = std::numeric_limits<double>::infinity();
    return Suspect{std::move(form)};
  }
  form.columns = allowing(std::move(form.columns), terms_.batch);
  return tested(std::move(form));
}

std::optional<SuspectCheck::Suspect> SuspectCheck::tested(FaultPlan form) const {
  for (std::size_t i = 0; i < form.columns.size(); ++i) {
    form.shift = std::max(form.shift, std::abs(form.columns[i].mean - terms_.expected[i].mean));
  }
  if (form.shift <= arithmetic_) return std::nullopt;
  MeanTest test(form.columns, form.shift / 4, terms_.rates);
  form.rows_to_fail = test_.rows_to_fail(form.columns);
  form.rows_to_name = test.rows_to_pass();
  return Suspect{std::move(form), std::move(test)};
}

void SuspectCheck::watch(const Fault* fault, std::optional<Suspect> form) {
  if (std::ranges::count(faults_, fault) == 0) faults_.push_back(fault);
  if (form) suspects_.push_back(std::move(*form));
}

void SuspectCheck::add(std::span<const double> rows) {
  all_zero_ = all_zero_ && std::ranges::all_of(rows, [](double x) { return x == 0; });
  const std::size_t width = terms_.expected.size();
  parallel_for(suspects_.size() + 1, 1, [&](std::size_t k, std::size_t) {
    if (k == suspects_.size()) return test_.add(rows);
    std::optional<MeanTest>& test = suspects_[k].test;
    const std::size_t piece = rows_between_looks * width;
    for (std::size_t first = 0; test && first < rows.size(); first += piece) {
      if (test->result().log_fail_evidence > settled_evidence - std::log(terms_.rates.false_fail))
        break;
      test->add(rows.subspan(first, std::min(piece, rows.size() - first)));
    }
  });
}

MeanReport SuspectCheck::report(const Review& review) const {
  MeanReport report{.terms = terms_, .test = test_.result(), .all_zero = all_zero_};
  report.verdict = report.test.verdict;
  std::vector<std::pair<const Fault*, double>> consistent;
  for (const Fault* fault : faults_) {
    Standing standing;
    for (const Suspect& one : suspects_) {
      if (one.form.fault == fault) standing.weigh(one);
    }
    if (review) review(fault, report.test, standing);
    if (standing.passing) consistent.emplace_back(fault, *standing.passing);
    (!standing.has_effect ? report.without_effect
     : standing.excluded  ? report.excluded
                          : report.not_excluded)
        .push_back(fault);
  }
  // F grows with the variance too. No baseline makes it a million times as large.
  report.only_spread_differs = report.verdict == Verdict::fail && takes_baseline_ &&
                               consistent.empty() && !report.test.shows_shift &&
                               report.test.observed_spread > 2 &&
                               report.test.observed_spread < 1000;
  if (report.only_spread_differs) report.verdict = Verdict::inconclusive;
  if (report.verdict == Verdict::fail && consistent.size() == 1 && !all_zero_) {
    std::tie(report.cause, report.cause_discount) = consistent[0];
  }
  return report;
}

RowPlan SuspectCheck::plan() const {
  RowPlan plan{.terms = terms_, .rows_to_pass = test_.rows_to_pass(), .without_effect = faults_};
  for (const Suspect& one : suspects_) {
    plan.faults.push_back(one.form);
    std::erase(plan.without_effect, one.form.fault);
  }
  return plan;
}

}  // namespace rloracle
