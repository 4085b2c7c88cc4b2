#include "rloracle/judge/rows/row_check.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/judge/rows/discount_fit.hpp"
#include "rloracle/rules/episode_rules.hpp"

namespace rloracle {
namespace {

/// Values kept for the test of a fitted discount: 4 MB.
constexpr std::size_t most_kept_values = 1U << 19;

/// Without the faults.
RowClaim right_claim(const Estimator& estimator, const Experiment& experiment) {
  const bool whole =
      estimator.name == "return" && experiment.discount == 1 &&
      std::ranges::all_of(experiment.mdp->rewards().values(),
                          [](const Rational& reward) { return denominator(reward) == 1; });
  return {.estimator = std::string(estimator.name),
          .expected = hypotheses_of(estimator.moments(experiment)),
          .arithmetic = {estimator.roundings(experiment), estimator.cancelling_terms(experiment),
                         to_double(input_size(experiment)), whole},
          .takes_baseline = estimator.table == TableUse::baseline};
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

}  // namespace

RowCheck::RowCheck(const Estimator& estimator, Experiment experiment,
                   const RowCheckOptions& options, std::span<const double> first_rows)
    : estimator_(estimator),
      experiment_(std::move(experiment)),
      check_(right_claim(estimator, experiment_), options, first_rows),
      later_sums_(terms().expected.size()) {
  std::vector<std::pair<const Fault*, Experiment>> forms;
  for (const Fault* fault : faults_of(estimator.parts)) {
    for (Experiment& form : with_fault(experiment_, *fault))
      forms.emplace_back(fault, std::move(form));
  }
  std::vector<std::optional<Suspect>> found(forms.size());
  parallel_for(forms.size(), 1, [&](std::size_t k, std::size_t) {
    found[k] = suspect(forms[k].first, forms[k].second);
  });
  for (std::size_t k = 0; k < forms.size(); ++k) check_.watch(forms[k].first, std::move(found[k]));
  add(first_rows);
}

std::optional<RowCheck::Suspect> RowCheck::suspect(const Fault* fault,
                                                   const Experiment& form) const {
  FaultPlan plan{fault, {}, to_double(form.discount), form.variation};
  try {
    plan.columns = hypotheses_of(estimator_.moments(form));
    return check_.suspect(plan);
  } catch (const DomainError&) {
    // No program that writes rows can have a discount at which they are undefined.
    if (fault == &fault::wrong_discount) return std::nullopt;
    plan.columns.clear();
  } catch (const LimitError&) {
    plan.columns.clear();
  }
  return check_.suspect(plan);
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

  std::vector<DiscountedColumns> known = {{to_double(experiment_.discount), terms().expected}};
  for (const Suspect& one : check_.suspects()) {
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
      check_.tested({fault, std::move(fitted.columns), fitted.discount, experiment_.variation});
  if (result) result->test->add(std::span(kept_).first(held * width));
  return result;
}

void RowCheck::add(std::span<const double> rows) {
  check_.add(rows);
  const std::size_t width = later_sums_.size();
  const std::size_t room = std::min(rows.size(), (most_kept_values - kept_.size()) / width * width);
  kept_.insert(kept_.end(), rows.data(), rows.data() + room);
  for (std::size_t first = room; first < rows.size(); first += width) {
    for (std::size_t i = 0; i < width; ++i) later_sums_[i] += rows[first + i];
  }
}

RowReport RowCheck::report() const {
  bool fit_is_idle = false;
  const auto review = [&](const Fault* fault, const MeanTestResult& test,
                          SuspectCheck::Standing& standing) {
    if (test.verdict == Verdict::fail && fault == &fault::wrong_discount && standing.has_effect) {
      if (const std::optional<Suspect> fitted = fitted_discount(fault, test.rows)) {
        standing.weigh(*fitted);
        fit_is_idle =
            standing.passing &&
            !shifts_in_several_ways(terms().expected, fitted->form.columns, check_.arithmetic());
      }
    }
    // The form that gives NaN has no moments, and is known by its rows alone.
    if (std::isnan(test.observed_mean) && fault == &fault::one_sample_batch &&
        experiment_.group_size == 1) {
      standing.passing = to_double(experiment_.discount);
    }
  };
  RowReport report{check_.report(review), estimator_.shape, estimator_.columns(experiment_)};
  if (fit_is_idle) {
    report.cause = nullptr;
    report.cause_discount = 0;
  }
  return report;
}

std::vector<Hypothesis> expected_columns(const Estimator& estimator, const Experiment& experiment) {
  RowClaim claim = right_claim(estimator, experiment);
  const double arithmetic = arithmetic_allowance(claim, 1);
  for (Hypothesis& column : claim.expected) column.rounding += arithmetic;
  return claim.expected;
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
