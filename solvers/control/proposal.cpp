#include "rloracle/control/proposal.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/rough_solve.hpp"

namespace rloracle::control {
namespace {

/// The residual that rounding leaves, relative to the largest value.
constexpr double rounding_noise = 0x1p-50;

double add_row(double sum, const Graph& pattern, const std::vector<double>& entries, Index row,
               const std::vector<double>& x) {
  for (const Index k : pattern.edges(row)) sum += entries[k] * x[pattern.target[k]];
  return sum;
}

}  // namespace

Proposer::Proposer(const DecisionProblem& problem)
    : choices_(problem.choices),
      pattern_(problem.transitions.pattern()),
      entries_(problem.transitions.doubles()) {
  double least = 1;
  double most = 0;
  for (Index row = 0; row < pattern_.size(); ++row) {
    double sum = 0;
    for (const Index k : pattern_.edges(row)) sum += entries_[k];
    least = std::min(least, sum);
    most = std::max(most, sum);
  }
  const bool all_act = std::ranges::adjacent_find(choices_.first_row) == choices_.first_row.end();
  if (all_act && most - least < 1e-14 && most < 1 - 1e-10) common_sum_ = (least + most) / 2;
}

double Proposer::improve(Index state, Sweep& sweep) {
  const Index current = chosen_[state];
  if (current == no_index) return 0;
  double of_current = 0;
  double of_best = -HUGE_VAL;
  Index best = current;
  for (const Index row : choices_.rows(state)) {
    const double q = add_row(rewards_[row], pattern_, entries_, row, values_);
    of_current = row == current ? q : of_current;
    best = q > of_best ? row : best;
    of_best = std::max(of_best, q);
  }
  if (of_best <= of_current + switch_margin_) return of_current;
  chosen_[state] = best;
  ++sweep.switches;
  return of_best;
}

Proposer::Sweep Proposer::measure() {
  Sweep sweep;
  for (Index state = 0; state < values_.size(); ++state) {
    residuals_[state] = improve(state, sweep) - values_[state];
    sweep.residual = std::max(sweep.residual, std::abs(residuals_[state]));
    sweep.largest_value = std::max(sweep.largest_value, std::abs(values_[state]));
  }
  return sweep;
}

/// Both ways, so that news of a reward crosses a whole corridor at once.
void Proposer::sweep_in_place() {
  Sweep sweep;
  const Index size = choices_.state_count();
  for (Index state = size; state-- > 0;) values_[state] = improve(state, sweep);
  for (Index state = 0; state < size; ++state) values_[state] = improve(state, sweep);
}

void Proposer::extract_policy() {
  policy_pattern_.first.resize(1);
  policy_pattern_.target.clear();
  policy_entries_.clear();
  for (const Index row : chosen_) {
    for (const Index k : row == no_index ? IndexRange(0, 0) : pattern_.edges(row)) {
      policy_pattern_.target.push_back(pattern_.target[k]);
      policy_entries_.push_back(entries_[k]);
    }
    policy_pattern_.end_list();
  }
}

/// Sums the residual's series until its terms are nearly constant, and adds the rest, which is
/// geometric, at once (MacQueen 1966). False if the chain mixes too slowly for that to pay.
bool Proposer::iterate_shifted(double reduction) {
  std::vector<double> next(values_.size());
  double first_span = 0;
  for (int sweep = 0;; ++sweep) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (Index state = 0; state < values_.size(); ++state) {
      values_[state] += residuals_[state];
      next[state] = add_row(0, policy_pattern_, policy_entries_, state, residuals_);
      least = std::min(least, next[state]);
      most = std::max(most, next[state]);
    }
    residuals_.swap(next);
    const double span = most - least;
    if (sweep == 0) first_span = span;
    const bool is_done = span <= std::max(reduction * first_span, switch_margin_);
    if (!is_done && span <= 4 * first_span * std::pow(0.88, sweep)) continue;
    const double rest = (least + most) / 2 / (1 - common_sum_);
    for (double& value : values_) value += rest;
    return is_done;
  }
}

std::vector<double> Proposer::propose(std::vector<double> rewards, std::vector<Index>& chosen,
                                      double tolerance) {
  rewards_ = std::move(rewards);
  chosen_ = chosen;
  values_.assign(chosen.size(), 0);
  residuals_.assign(chosen.size(), 0);
  const auto size = static_cast<double>(chosen.size());
  // The first policy is evaluated as it is. From its values on they only rise, so that where
  // episodes must end, every later policy ends too.
  switch_margin_ = common_sum_ > 0 ? 0 : HUGE_VAL;
  double least_residual = HUGE_VAL;
  int idle_rounds = 0;
  for (Index round = 0; round < 200 + size; ++round) {
    const Sweep sweep = measure();
    if (!std::isfinite(sweep.residual)) return {};
    const double goal = std::max(tolerance, rounding_noise * sweep.largest_value);
    const bool is_first = std::exchange(switch_margin_, goal / 2) == HUGE_VAL;
    const bool only_noise = sweep.switches == 0 || sweep.residual < 64 * goal;
    idle_rounds = only_noise && sweep.residual > least_residual / 2 ? idle_rounds + 1 : 0;
    least_residual = std::min(least_residual, sweep.residual);
    if (!is_first && (sweep.residual <= goal || idle_rounds > 2)) break;
    report_progress("improving the policy", -std::log2(sweep.residual), -std::log2(goal));

    extract_policy();
    // While many actions change, an accurate evaluation is wasted.
    const double reduction = std::clamp(sweep.switches / size, 1e-15, 0.1);
    if (common_sum_ > 0 && round > 0) {
      if (!iterate_shifted(reduction)) common_sum_ = 0;
    } else if (common_sum_ > 0) {
      values_ = residuals_;
    } else {
      const double wanted = std::clamp(goal / sweep.residual / 4, 1e-14, 0.1);
      const double bits = -std::log2(std::max(reduction / 256, wanted));
      if (!solve_roughly(policy_pattern_, policy_entries_, residuals_, bits)) return {};
      for (Index state = 0; state < values_.size(); ++state) values_[state] += residuals_[state];
      if (is_first || sweep.switches > 0) sweep_in_place();
    }
  }
  chosen = chosen_;
  return std::move(values_);
}

}  // namespace rloracle::control
