#include "rloracle/judge/row_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {
namespace {

/// The allowance for float32: some units of 2^-24 for each rounding of a typical value, and for a
/// cancellation among the inputs. The floor also covers an episode cut where γ^t is below 10^-5.
double arithmetic_allowance(const Estimator& estimator, const Experiment& experiment,
                            const std::vector<Hypothesis>& hypotheses) {
  double typical = 0;
  for (const Hypothesis& h : hypotheses)
    typical = std::max(typical, std::abs(h.mean) + h.deviation);
  const double roundings = std::clamp(estimator.roundings(experiment), 256.0, 32768.0);
  return 0x1p-22 * (roundings * typical + 2 * to_double(input_size(experiment))) +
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

/// By column: how far printing may have moved a value.
std::vector<double> printing_allowances(const std::vector<Hypothesis>& hypotheses,
                                        std::span<const double> rows) {
  PrintedDigits digits;
  std::vector<double> largest(hypotheses.size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    digits.see(rows[k]);
    double& column = largest[k % largest.size()];
    if (std::isfinite(rows[k])) column = std::max(column, std::abs(rows[k]));
  }
  std::vector<double> allowances;
  for (std::size_t i = 0; i < hypotheses.size(); ++i) {
    const Hypothesis& h = hypotheses[i];
    // A faulty value must not buy itself an allowance by being huge.
    const double error =
        digits.error(std::min(largest[i], 2 * (std::abs(h.mean) + 4 * h.deviation)));
    // Rounding would not turn rows that vary by this much into small whole numbers.
    const bool exact = digits.all_whole() && digits.all_short() && h.deviation > 4 * error;
    allowances.push_back(exact ? 0 : error);
  }
  return allowances;
}

}  // namespace

RowCheck::RowCheck(const Estimator& estimator, const Experiment& experiment,
                   const RowCheckOptions& options, std::span<const double> first_rows)
    : faults_(faults_of(estimator.parts)),
      hypotheses_(hypotheses_of(estimator.moments(experiment))) {
  const double arithmetic = arithmetic_allowance(estimator, experiment, hypotheses_);
  const std::vector<double> printing = printing_allowances(hypotheses_, first_rows);
  const auto allow_rounding = [&](std::vector<Hypothesis>& hypotheses) {
    for (std::size_t i = 0; i < hypotheses.size(); ++i) {
      hypotheses[i].rounding += options.rounding.value_or(arithmetic + printing[i]);
    }
  };
  allow_rounding(hypotheses_);
  double largest_mean = 0;
  for (const Hypothesis& h : hypotheses_) largest_mean = std::max(largest_mean, std::abs(h.mean));
  if (!options.tolerance && largest_mean <= arithmetic) {
    throw InputError(
        "every expected mean is 0 to within rounding, so none sets a scale; give --tolerance, the "
        "smallest bias that must not pass");
  }
  tolerance_ = options.tolerance.value_or(largest_mean / 20);
  test_.emplace(hypotheses_, tolerance_, options.rates);

  std::vector<Experiment> forms;
  for (const Fault* fault : faults_) {
    for (Experiment& form : with_fault(experiment, *fault)) {
      suspects_.push_back({fault, to_double(form.discount)});
      forms.push_back(std::move(form));
    }
  }
  parallel_for(forms.size(), 1, [&](std::size_t k, std::size_t) {
    try {
      std::vector<Hypothesis> faulty = hypotheses_of(estimator.moments(forms[k]));
      allow_rounding(faulty);
      double distance = 0;
      for (std::size_t i = 0; i < faulty.size(); ++i) {
        distance = std::max(distance, std::abs(faulty[i].mean - hypotheses_[i].mean));
      }
      suspects_[k].has_effect = distance > arithmetic;
      if (suspects_[k].has_effect) suspects_[k].test.emplace(faulty, distance / 4, options.rates);
    } catch (const DomainError&) {
      suspects_[k].has_effect = false;  // no program could have written such rows
    } catch (const LimitError&) {
      suspects_[k].test.reset();
    }
  });
  add(first_rows);
}

void RowCheck::add(std::span<const double> rows) {
  parallel_for(suspects_.size() + 1, 1, [&](std::size_t k, std::size_t) {
    std::optional<MeanTest>& test = k == suspects_.size() ? test_ : suspects_[k].test;
    if (test) test->add(rows);
  });
}

RowReport RowCheck::report() const {
  RowReport report{.test = test_->result(), .tolerance = tolerance_};
  report.verdict = report.test.verdict;
  report.expected = hypotheses_[report.test.worst];
  std::vector<const Suspect*> consistent;
  for (const Fault* fault : faults_) {
    bool has_effect = false;
    bool excluded = true;
    const Suspect* passing = nullptr;
    for (const Suspect& suspect : suspects_) {
      if (suspect.fault != fault || !suspect.has_effect) continue;
      const Verdict verdict = suspect.test ? suspect.test->result().verdict : Verdict::inconclusive;
      has_effect = true;
      excluded = excluded && verdict == Verdict::fail;
      if (verdict == Verdict::pass) passing = &suspect;
    }
    if (passing != nullptr) consistent.push_back(passing);
    (!has_effect ? report.without_effect
     : excluded  ? report.excluded
                 : report.not_excluded)
        .push_back(fault);
  }
  if (report.verdict == Verdict::fail && consistent.size() == 1) {
    report.cause = consistent[0]->fault;
    report.cause_discount = consistent[0]->discount;
  }
  return report;
}

RowReport check_sampled(const Estimator& estimator, const Experiment& declared,
                        const Experiment& sampled, std::size_t rows, std::uint64_t seed,
                        const RowCheckOptions& options) {
  RowCheckOptions in_doubles = options;
  if (!options.rounding) in_doubles.rounding = 0x1p-36 * to_double(input_size(declared));
  RowCheck check(estimator, declared, in_doubles, {});
  sample_rows(estimator.sampler(sampled), estimator.columns(sampled).size(), rows, seed,
              [&](std::span<const double> block) { check.add(block); });
  return check.report();
}

}  // namespace rloracle
