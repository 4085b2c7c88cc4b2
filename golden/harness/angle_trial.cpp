#include "rloracle/harness/estimate_trial.hpp"
#include "rloracle/judge/black_box/angle_check.hpp"
#include "rloracle/judge/learner_reports.hpp"

namespace rloracle {
namespace {

/// At the default error rates, 14 near runs of them give PASS.
constexpr std::size_t usual_angle_runs = 16;

/// One round, since the binomial test needs its number of runs beforehand.
class AngleTrial final : public EstimateTrial {
 public:
  AngleTrial(std::shared_ptr<const Model> model, Experiment experiment, const Estimator& estimator,
             const AngleTerms& terms, const TrialOptions& options)
      : EstimateTrial(std::move(model), std::move(experiment), estimator, terms.batch,
                      options.seed),
        terms_(terms) {
    budget_ = options.budget.value_or(usual_angle_runs);
    // What cannot be judged is refused before any run is made.
    std::ignore = judged(std::vector<double>(experiment_.columns.size()));
  }

 private:
  [[nodiscard]] AccuracyReport judged(std::span<const double> rows) const {
    return check_angle(estimator_, experiment_, rows, terms_.accuracy, terms_.normalised);
  }

  void order_first(std::span<const Run> /*controls*/) override { order(budget_); }

  void judge_rows(std::span<const double> rows, std::span<const Run> runs) override {
    conclude(judged(rows));
    report_.runs = runs.size();
  }

  AngleTerms terms_;
};

}  // namespace

std::unique_ptr<Trial> angle_trial(std::shared_ptr<const Model> model, Experiment experiment,
                                   const Estimator& estimator, const AngleTerms& terms,
                                   const TrialOptions& options) {
  return std::make_unique<AngleTrial>(std::move(model), std::move(experiment), estimator, terms,
                                      options);
}

}  // namespace rloracle
