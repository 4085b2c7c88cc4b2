#include "rloracle/judge/methods/gaussian_claim.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/rules/gaussian_faults.hpp"

namespace rloracle::gaussian {
namespace {

/// A score loses digits where the mean action dwarfs σ, and a weight where the baseline cancels it.
RowArithmetic arithmetic_of(const Regulator& task, const Reinforce& rule) {
  const auto steps = static_cast<double>(*task.horizon);
  double state = 0;
  for (std::size_t j = 0; j < task.states(); ++j) {
    state =
        std::max(state, std::abs(to_double(task.start_mean[j])) +
                            std::sqrt(to_double(task.start_covariance[j][j] + task.noise[j][j])));
  }
  double lost = 0;
  for (std::size_t i = 0; i < task.actions(); ++i) {
    double mean = std::abs(to_double(task.offset[i]));
    for (const Rational& gain : task.gain[i]) mean += std::abs(to_double(gain)) * state;
    lost = std::max(lost, mean / to_double(task.deviation[i]));
  }
  const double score =
      std::max(1.0, std::max(1.0, state) / to_double(std::ranges::min(task.deviation)));
  return {.roundings = 8 * steps * static_cast<double>(task.states() + task.actions()) + lost,
          .cancelling_terms = steps,
          .input_size = std::abs(to_double(rule.baseline)) * score};
}

/// Empty if they are out of reach.
std::vector<Hypothesis> mutant_columns(const Mutant& mutant) {
  try {
    std::vector<Hypothesis> columns = hypotheses_of(reinforce_moments(mutant.task, mutant.rule));
    const auto is_finite = [](const Hypothesis& h) { return std::isfinite(h.mean + h.deviation); };
    return std::ranges::all_of(columns, is_finite) ? columns : std::vector<Hypothesis>();
  } catch (const LimitError&) {
    return {};
  }
}

}  // namespace

RowClaim reinforce_claim(const Regulator& task, const Reinforce& rule) {
  RowClaim claim{.estimator = "gaussian reinforce",
                 .expected = hypotheses_of(reinforce_moments(task, rule)),
                 .arithmetic = arithmetic_of(task, rule),
                 .takes_baseline = true};
  for (const Column& column : columns_of(task, rule)) claim.names.push_back(column.name);
  const std::vector<Mutant> mutants = mutants_of(task, rule);
  claim.forms.resize(mutants.size());
  parallel_for(mutants.size(), 1, [&](std::size_t k, std::size_t) {
    const Mutant& mutant = mutants[k];
    claim.forms[k] = {mutant.fault, mutant_columns(mutant), to_double(mutant.task.discount),
                      mutant.rule.variation, mutant.form};
  });
  return claim;
}

}  // namespace rloracle::gaussian
