#include <algorithm>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/evidence/benches.hpp"
#include "rloracle/judge/rows/row_check.hpp"
#include "rloracle/judge/subject.hpp"

namespace rloracle {
namespace {

/// The rows at which the verdict is looked at. The last is twice what right code needs.
constexpr std::array<std::size_t, 4> calibration_looks = {32, 64, 128, 256};

/// With ε = σ/2, a bias b = 1.2 ε has κ² = 1 + b²/σ² = 1.36, so it just exceeds ε (1 + κ²/7).
constexpr double tolerance_in_deviations = 0.5;
constexpr double bias_in_tolerances = 1.2;

/// Two steps, all of which pay 0 but for one in a hundred of one action.
Model rare_reward_task() {
  MdpBuilder builder;
  builder.add("0", "0", "1", 1, 0).add("0", "1", "2", 1, 0, true).add("1", "1", "2", 1, 0, true);
  builder.add("1", "0", "2", fraction(1, 100), 100, true)
      .add("1", "0", "2", fraction(99, 100), 0, true);
  Model model{.mdp = std::move(builder).build(),
              .discount = fraction(9, 10),
              .start = StateDistribution{1, 0, 0}};
  model.probe = {.behaviour = Policy(model.mdp, std::vector{fraction(3, 4), fraction(1, 4),
                                                            fraction(2, 5), fraction(3, 5)}),
                 .steps = 20,
                 .values = {0, 0, 0},
                 .action_values = std::vector<Rational>(6)};
  return model;
}

/// No chance at all, and rewards that no float holds.
Model certain_task() {
  MdpBuilder builder;
  builder.add("0", "0", "1", 1, fraction(1, 3)).add("1", "0", "2", 1, fraction(-7, 10), true);
  Model model{.mdp = std::move(builder).build(),
              .discount = fraction(9, 10),
              .start = StateDistribution{1, 0, 0}};
  const std::vector<Rational> table = {fraction(1, 7), fraction(2, 3), 5};
  model.probe = {.behaviour = Policy::uniform(model.mdp),
                 .steps = 20,
                 .values = table,
                 .action_values = table};
  return model;
}

/// The false PASS is measured on the noisiest column alone, where no other can stand in its way.
Calibration calibrate_on(const Estimator& estimator, std::string_view task, const Model& model,
                         std::size_t repeats, std::uint64_t stream) {
  Experiment experiment = experiment_of(model, estimator.table);
  experiment.columns = usual_columns(estimator, model.mdp);
  experiment.coding.float32 = true;
  const std::vector<Hypothesis> expected = expected_columns(estimator, experiment);
  const auto noisiest = std::ranges::max_element(expected, {}, &Hypothesis::deviation);
  const double tolerance =
      std::max(tolerance_in_deviations * noisiest->deviation, 16 * noisiest->rounding);
  const ErrorRates rates{calibrated_rate, calibrated_rate};
  const Sampler sampler = estimator.sampler(experiment);
  const std::size_t width = expected.size();

  Calibration result{estimator.name, task};
  std::vector<double> rows;
  std::vector<double> biased;
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    RandomStream random(stream, repeat);
    MeanTest of_right(expected, tolerance, rates);
    MeanTest of_biased({*noisiest}, tolerance, rates);
    const double bias = (repeat % 2 == 0 ? 1 : -1) * bias_in_tolerances * tolerance;
    bool failed = false;
    bool passed = false;
    std::size_t done = 0;
    for (const std::size_t look : calibration_looks) {
      rows.resize((look - done) * width);
      for (biased.clear(); done < look; ++done) {
        const std::span<double> row = std::span(rows).subspan(biased.size() * width, width);
        sampler(random, row);
        biased.push_back(row[noisiest - expected.begin()] + bias);
      }
      of_right.add(rows);
      of_biased.add(biased);
      failed = failed || of_right.result().verdict == Verdict::fail;
      passed = passed || of_biased.result().verdict == Verdict::pass;
    }
    result.false_fail.add(failed);
    result.false_pass.add(passed);
  }
  return result;
}

}  // namespace

std::vector<Calibration> calibrate(const Estimator& estimator, std::size_t repeats,
                                   std::uint64_t stream) {
  return {calibrate_on(estimator, "probe", load_case(estimator.probe), repeats, stream),
          calibrate_on(estimator, "rare rewards", rare_reward_task(), repeats, stream + 1),
          calibrate_on(estimator, "zero variance", certain_task(), repeats, stream + 2)};
}

}  // namespace rloracle
