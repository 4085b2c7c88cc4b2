#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/harness/estimate_trial.hpp"
#include "rloracle/judge/rows/row_reports.hpp"

namespace rloracle {
namespace {

constexpr std::size_t smallest_round = 64;
/// A round's logs are all in memory.
constexpr std::size_t largest_round = 4096;
constexpr std::size_t most_steps_in_round = 2'000'000;
/// The default budget is so many times the runs that right code needs, up to a limit.
constexpr double usual_budget_factor = 20;
constexpr double largest_usual_budget = 200'000;

class MeanTrial final : public EstimateTrial {
 public:
  MeanTrial(std::shared_ptr<const Model> model, Experiment experiment, const Estimator& estimator,
            const RowCheckOptions& terms, const TrialOptions& options)
      : EstimateTrial(std::move(model), std::move(experiment), estimator, terms.batch,
                      options.seed),
        terms_(terms),
        check_(estimator, experiment_, terms),
        plan_(check_.plan()) {
    if (!options.budget && plan_.rows_to_pass > 2 * largest_usual_budget) {
      throw LimitError(fmt::format(
          "right code would need about {:.0f} runs here; give a larger tolerance, or that budget",
          plan_.rows_to_pass));
    }
    budget_ = options.budget.value_or(static_cast<std::size_t>(
        std::max(std::min(usual_budget_factor * plan_.rows_to_pass, largest_usual_budget),
                 2 * plan_.rows_to_pass)));
  }

 private:
  void order_first(std::span<const Run> controls) override {
    order_round(plan_.rows_to_pass / 2, controls);
  }

  void judge_rows(std::span<const double> rows, std::span<const Run> runs) override {
    check_.add(rows);
    const RowReport report = check_.report();
    conclude(report);
    report_.runs += runs.size();
    const auto so_far = static_cast<double>(report_.runs);
    if (report.only_spread_differs) return;
    if (report.verdict == Verdict::inconclusive) {
      return order_round(std::clamp(report.test.more_rows, so_far / 4, so_far), runs);
    }
    if (report.verdict == Verdict::pass || report.cause != nullptr) return;
    if (fits_start_from_zeros(rows)) throw InputError(std::string(starts_from_zeros));
    if (can_be_named(report)) order_round(so_far, runs);
  }

  void order_round(double wanted, std::span<const Run> last) {
    std::size_t longest = 0;
    for (const Run& run : last) longest = std::max(longest, run.log.size());
    const std::size_t most =
        std::clamp(most_steps_in_round / longest, std::size_t{1}, largest_round);
    order(std::min({std::max(static_cast<std::size_t>(wanted), smallest_round), most,
                    budget_ - report_.runs}));
  }

  /// Whether a fault that is not excluded could be confirmed within the budget.
  [[nodiscard]] bool can_be_named(const RowReport& report) const {
    return std::ranges::any_of(plan_.faults, [&](const FaultPlan& form) {
      return std::ranges::count(report.not_excluded, form.fault) != 0 &&
             form.rows_to_name / 2 <= static_cast<double>(budget_);
    });
  }

  /// Whether rows that fail are, so far, what the rule gives from a table of zeros.
  [[nodiscard]] bool fits_start_from_zeros(std::span<const double> rows) const {
    if (!is_initial(estimator_.table) || largest_magnitude(experiment_.table) == 0) return false;
    Experiment from_zeros = experiment_;
    from_zeros.table.clear();
    RowCheckOptions terms = terms_;
    terms.tolerance = 2 * check_.terms().tolerance;
    RowCheck check(estimator_, from_zeros, terms);
    check.add(rows);
    return check.verdict() == Verdict::pass;
  }

  RowCheckOptions terms_;
  RowCheck check_;
  RowPlan plan_;
};

}  // namespace

std::unique_ptr<Trial> mean_trial(std::shared_ptr<const Model> model, Experiment experiment,
                                  const Estimator& estimator, const RowCheckOptions& terms,
                                  const TrialOptions& options) {
  return std::make_unique<MeanTrial>(std::move(model), std::move(experiment), estimator, terms,
                                     options);
}

}  // namespace rloracle
