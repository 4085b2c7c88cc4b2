#include "rloracle/judge/row_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/judge/discount_fit.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {
namespace {

/// Values kept for the test of a fitted discount: 4 MB.
constexpr std::size_t most_kept_values = 1U << 19;
/// A suspect whose ln F is so far past FAIL is given no more rows.
constexpr double settled_evidence = 50;
constexpr std::size_t rows_between_looks = 1024;
/// Values whose digits are looked at.
constexpr std::size_t most_seen_values = 4096;

/// The allowance for float32: some units of 2^-24 for each rounding of a typical value, and for
/// each cancellation among the inputs. The floor also covers an episode cut where γ^t is below
/// 10^-5.
double arithmetic_allowance(const Estimator& estimator, const Experiment& experiment,
                            const std::vector<Hypothesis>& hypotheses, std::size_t batch) {
  double typical = 0;
  for (const Hypothesis& h : hypotheses)
    typical = std::max(typical, std::abs(h.mean) + h.deviation);
  const double roundings =
      std::clamp(estimator.roundings(experiment) + static_cast<double>(batch), 256.0, 32768.0);
  const double cancelling = std::min(estimator.cancelling_terms(experiment), 8192.0);
  return 0x1p-22 * (roundings * typical + 2 * cancelling * to_double(input_size(experiment))) +
         std::numeric_limits<double>::min();
}

/// Their rounding allowances hold only the enclosures' own widths.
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

/// Whether every right row is a whole number, which printing without decimals leaves as it is.
bool rows_are_whole(const Estimator& estimator, const Experiment& experiment, std::size_t batch) {
  return estimator.name == "return" && experiment.discount == 1 && batch == 1 &&
         std::ranges::all_of(experiment.mdp->rewards().values(),
                             [](const Rational& reward) { return denominator(reward) == 1; });
}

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

/// Whether the means differ by two sizes or more. If not, a fitted parameter could match any fault.
/// The two columns of a gradient in a state with two actions mirror each other, and count once.
bool shifts_in_several_ways(const std::vector<Hypothesis>& from, const std::vector<Hypothesis>& to,
                            double allowance) {
  std::vector<double> shifts;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const double shift = std::abs(to[i].mean - from[i].mean);
    if (shift > allowance) shifts.push_back(shift);
  }
  return !shifts.empty() && std::ranges::max(shifts) - std::ranges::min(shifts) > allowance;
}

/// Such a form has no moments, and is known by its rows alone.
bool gives_nan(const Experiment& experiment, const Fault& fault) {
  return experiment.group_size == 1 &&
         std::ranges::any_of(with_fault(experiment, fault), [](const Experiment& form) {
           return form.variation.lone_sample == LoneSample::not_a_number;
         });
}

}  // namespace

RowCheck::RowCheck(const Estimator& estimator, Experiment experiment,
                   const RowCheckOptions& options, std::span<const double> first_rows)
    : estimator_(estimator),
      experiment_(std::move(experiment)),
      terms_{.estimator = estimator.name,
             .shape = estimator.shape,
             .columns = estimator.columns(experiment_),
             .rates = options.rates,
             .batch = options.batch},
      later_sums_(terms_.columns.size()) {
  const std::vector<Hypothesis> single = hypotheses_of(estimator.moments(experiment_));
  arithmetic_ = arithmetic_allowance(estimator, experiment_, single, options.batch);
  allowances_ = printing_allowances(single, static_cast<double>(options.batch), first_rows,
                                    rows_are_whole(estimator, experiment_, options.batch));
  for (double& allowance : allowances_)
    allowance = options.rounding.value_or(allowance + arithmetic_);
  terms_.expected = hypotheses(single);
  double largest_mean = 0;
  for (const Hypothesis& h : single) largest_mean = std::max(largest_mean, std::abs(h.mean));
  if (!options.tolerance && largest_mean <= arithmetic_) {
    throw InputError(
        "every expected mean is 0 to within rounding, so none sets a scale; give --tolerance, the "
        "smallest bias that must not pass");
  }
  terms_.tolerance = options.tolerance.value_or(largest_mean / 20);
  test_.emplace(terms_.expected, terms_.tolerance, options.rates);

  std::vector<std::pair<const Fault*, Experiment>> forms;
  for (const Fault* fault : faults_of(estimator.parts)) {
    for (Experiment& form : with_fault(experiment_, *fault))
      forms.emplace_back(fault, std::move(form));
  }
  std::vector<std::optional<Suspect>> found(forms.size());
  parallel_for(forms.size(), 1, [&](std::size_t k, std::size_t) {
    found[k] = suspect(forms[k].first, forms[k].second);
  });
  for (std::optional<Suspect>& one : found) {
    if (one) suspects_.push_back(std::move(*one));
  }
  add(first_rows);
}

std::vector<Hypothesis> RowCheck::hypotheses(std::vector<Hypothesis> single) const {
  for (std::size_t i = 0; i < single.size(); ++i) {
    single[i].deviation /= std::sqrt(static_cast<double>(terms_.batch));
    single[i].rounding += allowances_[i];
  }
  return single;
}

std::optional<RowCheck::Suspect> RowCheck::tested(FaultPlan form) const {
  for (std::size_t i = 0; i < form.columns.size(); ++i) {
    form.shift = std::max(form.shift, std::abs(form.columns[i].mean - terms_.expected[i].mean));
  }
  if (form.shift <= arithmetic_) return std::nullopt;
  MeanTest test(form.columns, form.shift / 4, terms_.rates);
  form.rows_to_fail = test_->rows_to_fail(form.columns);
  form.rows_to_name = test.rows_to_pass();
  return Suspect{std::move(form), std::move(test)};
}

std::optional<RowCheck::Suspect> RowCheck::suspect(const Fault* fault,
                                                   const Experiment& form) const {
  FaultPlan plan{fault, to_double(form.discount), form.variation};
  try {
    plan.columns = hypotheses(hypotheses_of(estimator_.moments(form)));
    return tested(plan);
  } catch (const DomainError&) {
    // No program that writes rows can have a discount at which they are undefined.
    if (fault->vary == nullptr) return std::nullopt;
  } catch (const LimitError&) {
    plan.columns.clear();
  }
  plan.rows_to_fail = plan.rows_to_name = std::numeric_limits<double>::infinity();
  return Suspect{plan};
}

/// The discount is fitted to rows that its test does not see, so it is as fixed in advance as any
/// other suspect.
std::optional<RowCheck::Suspect> RowCheck::fitted_discount(const Fault* fault,
                                                           std::size_t rows) const {
  const std::size_t width = later_sums_.size();
  const std::size_t held = std::min(kept_.size() / width, rows / 2);
  std::vector<double> means = later_sums_;
  for (std::size_t k = held * width; k < kept_.size(); ++k) means[k % width] += kept_[k];
  for (double& mean : means) mean /= static_cast<double>(rows - held);

  std::vector<DiscountedColumns> known = {{to_double(experiment_.discount), terms_.expected}};
  for (const Suspect& one : suspects_) {
    if (one.form.fault == fault && one.test) known.push_back({one.form.discount, one.form.columns});
  }
  DiscountedColumns fitted =
      fit_discount(known, means, [&](double discount) -> std::optional<std::vector<Hypothesis>> {
        Experiment form = experiment_;
        form.discount = fraction(std::lround(discount * 1e6), 1'000'000);
        const std::optional<Suspect> found = suspect(fault, form);
        return found && found->test ? std::optional(found->form.columns) : std::nullopt;
      });
  std::optional<Suspect> result =
      tested({fault, fitted.discount, experiment_.variation, std::move(fitted.columns)});
  if (result) result->test->add(std::span(kept_).first(held * width));
  return result;
}

void RowCheck::add(std::span<const double> rows) {
  const std::size_t width = later_sums_.size();
  parallel_for(suspects_.size() + 1, 1, [&](std::size_t k, std::size_t) {
    if (k == suspects_.size()) return test_->add(rows);
    std::optional<MeanTest>& test = suspects_[k].test;
    const std::size_t piece = rows_between_looks * width;
    for (std::size_t first = 0; test && first < rows.size(); first += piece) {
      if (test->result().log_fail_evidence > settled_evidence - std::log(terms_.rates.false_fail))
        break;
      test->add(rows.subspan(first, std::min(piece, rows.size() - first)));
    }
  });
  const std::size_t room = std::min(rows.size(), (most_kept_values - kept_.size()) / width * width);
  kept_.insert(kept_.end(), rows.data(), rows.data() + room);
  for (std::size_t first = room; first < rows.size(); first += width) {
    for (std::size_t i = 0; i < width; ++i) later_sums_[i] += rows[first + i];
  }
}

RowReport RowCheck::report() const {
  RowReport report{.terms = terms_, .test = test_->result()};
  report.verdict = report.test.verdict;
  std::vector<std::pair<const Fault*, double>> consistent;
  bool fit_is_idle = false;
  for (const Fault* fault : faults_of(estimator_.parts)) {
    bool has_effect = false;
    bool excluded = true;
    std::optional<double> passing;
    const auto weigh = [&](const Suspect& one) {
      const Verdict verdict = one.test ? one.test->result().verdict : Verdict::inconclusive;
      has_effect = true;
      excluded = excluded && verdict == Verdict::fail;
      if (verdict == Verdict::pass) passing = one.form.discount;
    };
    for (const Suspect& one : suspects_) {
      if (one.form.fault == fault) weigh(one);
    }
    if (report.verdict == Verdict::fail && fault->vary == nullptr && has_effect) {
      if (const std::optional<Suspect> fitted = fitted_discount(fault, report.test.rows)) {
        weigh(*fitted);
        fit_is_idle =
            passing && !shifts_in_several_ways(terms_.expected, fitted->form.columns, arithmetic_);
      }
    }
    if (std::isnan(report.test.observed_mean) && gives_nan(experiment_, *fault)) {
      passing = to_double(experiment_.discount);
    }
    if (passing) consistent.emplace_back(fault, *passing);
    (!has_effect ? report.without_effect
     : excluded  ? report.excluded
                 : report.not_excluded)
        .push_back(fault);
  }
  if (report.verdict == Verdict::fail && consistent.size() == 1 && !fit_is_idle) {
    std::tie(report.cause, report.cause_discount) = consistent[0];
  }
  return report;
}

RowPlan RowCheck::plan() const {
  RowPlan plan{.terms = terms_,
               .rows_to_pass = test_->rows_to_pass(),
               .without_effect = faults_of(estimator_.parts)};
  for (const Suspect& one : suspects_) {
    plan.faults.push_back(one.form);
    std::erase(plan.without_effect, one.form.fault);
  }
  return plan;
}

std::vector<Hypothesis> expected_columns(const Estimator& estimator, const Experiment& experiment) {
  std::vector<Hypothesis> columns = hypotheses_of(estimator.moments(experiment));
  const double arithmetic = arithmetic_allowance(estimator, experiment, columns, 1);
  for (Hypothesis& column : columns) column.rounding += arithmetic;
  return columns;
}

RowReport check_sampled(const Estimator& estimator, const Experiment& declared,
                        const Experiment& sampled, std::size_t rows, std::uint64_t seed,
                        const RowCheckOptions& options) {
  RowCheckOptions terms = options;
  if (!options.rounding && !sampled.coding.float32)
    terms.rounding = 0x1p-36 * to_double(input_size(declared));
  RowCheck check(estimator, declared, terms);
  sample_rows(batch_means(estimator.sampler(sampled), options.batch),
              estimator.columns(sampled).size(), rows, seed,
              [&](std::span<const double> block) { check.add(block); });
  return check.report();
}

}  // namespace rloracle
