#include "rloracle/control/proposal.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/rough_solve.hpp"

namespace rloracle::control {

Proposer::Proposer(const DecisionProblem& problem)
    : choices_(problem.choices),
      pattern_(problem.transitions.pattern()),
      entries_(problem.transitions.doubles()) {
  double least = 1;
  double most = 0;
  for (Index row = 0; row < pattern_.size() && most - least < 1e-14; ++row) {
    double sum = 0;
    for (const Index k : pattern_.edges(row)) sum += entries_[k];
    least = std::min(least, sum);
    most = std::max(most, sum);
  }
  const bool all_act = std::ranges::adjacent_find(choices_.first_row) == choices_.first_row.end();
  has_common_sum_ = all_act && most - least < 1e-14 && most < 1 - 1e-10;
  if (has_common_sum_) mixing_.emplace(pattern_, entries_, (least + most) / 2);
}

inline double Proposer::value_of(Index row) const {
  double sum = rewards_[row];
  for (const Index k : pattern_.edges(row)) sum += entries_[k] * values_[pattern_.target[k]];
  return sum;
}

[[gnu::always_inline]] inline double Proposer::improve(Index state, Sweep& sweep) {
  const Index current = chosen_[state];
  if (current == no_index) return 0;
  if (movement_ < safe_until_[state]) return value_of(current);
  double of_current = 0;
  double of_best = -HUGE_VAL;
  double of_second = -HUGE_VAL;
  Index best = current;
  for (const Index row : choices_.rows(state)) {
    const double q = value_of(row);
    of_current = row == current ? q : of_current;
    best = q > of_best ? row : best;
    of_second = std::max(of_second, std::min(of_best, q));
    of_best = std::max(of_best, q);
  }
  if (of_best > of_current + switch_margin_) {
    chosen_[state] = best;
    of_current = of_best;
    ++sweep.switches;
  }
  safe_until_[state] = movement_ + (of_current - of_second);
  return of_current;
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
  for (const bool backward : {true, false}) {
    const double before = movement_;
    for (Index k = 0; k < size; ++k) {
      const Index state = backward ? size - 1 - k : k;
      const double value = improve(state, sweep);
      movement_ = std::max(movement_, before + 2 * std::abs(value - values_[state]));
      values_[state] = value;
    }
  }
}

bool Proposer::evaluate(double reduction) {
  if (mixing_ && !mixing_->solve(chosen_, residuals_, reduction)) mixing_.reset();
  if (!mixing_) {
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
    const double bits = std::min(46.0, 6 - std::log2(reduction));
    if (!solve_roughly(policy_pattern_, policy_entries_, residuals_, bits)) return false;
  }
  // Adding a constant to all values moves no row against another if all rows have one sum.
  double least = has_common_sum_ ? HUGE_VAL : 0;
  double most = -least;
  for (Index state = 0; state < values_.size(); ++state) {
    values_[state] += residuals_[state];
    least = std::min(least, residuals_[state]);
    most = std::max(most, residuals_[state]);
  }
  movement_ += most - least;
  return true;
}

std::vector<double> Proposer::propose(std::vector<double> rewards, std::vector<Index>& chosen,
                                      double tolerance) {
  constexpr double rounding_noise = 0x1p-50;  // in a residual, relative to the largest value
  rewards_ = std::move(rewards);
  chosen_ = chosen;
  values_.assign(chosen.size(), 0);
  residuals_.assign(chosen.size(), 0);
  safe_until_.assign(chosen.size(), 0);
  movement_ = 0;
  const auto size = static_cast<double>(chosen.size());
  // The first policy is evaluated as it is. From its values on they only rise, so that where
  // episodes must end, every later policy ends too.
  switch_margin_ = HUGE_VAL;
  double least_residual = HUGE_VAL;
  int idle_rounds = 0;
  for (Index round = 0; round < 200 + size; ++round) {
    const Sweep sweep = measure();
    if (!std::isfinite(sweep.residual)) return {};
    const double goal = std::max(tolerance, rounding_noise * sweep.largest_value);
    switch_margin_ = goal / 2;
    if (round > 0) {
      const bool only_noise = sweep.switches == 0 || sweep.residual < 64 * goal;
      idle_rounds = only_noise && sweep.residual > least_residual / 2 ? idle_rounds + 1 : 0;
      least_residual = only_noise ? std::min(least_residual, sweep.residual) : HUGE_VAL;
      if (sweep.residual <= goal || idle_rounds > 2) break;
    }
    if (sweep.residual == 0) continue;
    report_progress("improving the policy", -std::log2(sweep.residual), -std::log2(goal));

    // While many actions change, an accurate evaluation is wasted.
    const double changing = round == 0 ? 1 : sweep.switches / size;
    if (!evaluate(std::min(0.1, std::max(changing, goal / sweep.residual / 4)))) return {};
    if (!mixing_ && changing > 0) sweep_in_place();
  }
  chosen = chosen_;
  return std::move(values_);
}

}  // namespace rloracle::control
