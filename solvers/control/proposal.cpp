#include "rloracle/control/proposal.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/control/reachability.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/linear/rough_solve.hpp"

namespace rloracle::control {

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
  largest_sum_ = most;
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

void Proposer::find_predecessors() {
  if (predecessors_.size() > 0) return;
  predecessors_ = state_predecessors(choices_, pattern_, std::vector<bool>(pattern_.size(), true));
}

Proposer::Sweep Proposer::sweep_in_place(bool backward, double threshold, bool only_stale) {
  const Index size = choices_.state_count();
  const auto blocks = static_cast<Index>(stale_block_.size());
  const double movement_before = movement_;
  Sweep sweep;
  for (Index b = 0; b < blocks; ++b) {
    const Index first = (backward ? blocks - 1 - b : b) * block_size;
    if (only_stale && std::exchange(stale_block_[first / block_size], 0) == 0) continue;
    const Index count = std::min(block_size, size - first);
    for (Index k = 0; k < count; ++k) {
      const Index state = first + (backward ? count - 1 - k : k);
      if (only_stale && std::exchange(stale_[state], 0) == 0) continue;
      const double value = improve(state, sweep);
      const double change = std::abs(value - std::exchange(values_[state], value));
      const bool has_moved = change > std::max(threshold, 0x1p-51 * std::abs(value));
      sweep.residual = std::max(sweep.residual, change);
      sweep.total_change += change;
      sweep.moved += has_moved ? 1 : 0;
      ++sweep.updates;
      if (!only_stale || !has_moved) continue;
      for (const Index earlier : predecessors_[state]) {
        stale_[earlier] = stale_block_[earlier / block_size] = 1;
      }
    }
  }
  movement_ = movement_before + 2 * sweep.residual;
  return sweep;
}

// Sweeps are paid for out of a credit in updates. It is topped up by a share of what evaluations
// would have cost instead: for each bit gained, and for switches, which they yield only in waves.
bool Proposer::propagate(double threshold) {
  const double size = choices_.state_count();
  stale_.assign(values_.size(), 1);
  stale_block_.assign((values_.size() + block_size - 1) / block_size, 1);
  double credit = 2 * size;
  double least_total = 0;
  bool only_stale = false;
  for (bool backward = true; credit > 0; backward = !backward) {
    const Sweep sweep = sweep_in_place(backward, threshold, only_stale);
    if (sweep.moved == 0) return true;
    if (sweep.moved < size / 4) only_stale = true;
    if (only_stale) find_predecessors();

    const double work = sweep.updates + 1 + size / 512;
    if (least_total == 0) least_total = sweep.total_change;
    const double bits = std::log2(std::max(1.0, least_total / sweep.total_change));
    least_total = std::min(least_total, sweep.total_change);
    credit += patience_ * (sweeps_per_bit_ * size * bits +
                           std::min({0.98 * work, sweep.switches * size / 32, size / 8}));
    credit -= work;
    credit = std::min(credit, 5 * size);
  }
  patience_ *= 0.75;
  return false;
}

void Proposer::start_from_lower_bound() {
  double worst = 0;
  for (const Index row : chosen_) worst = std::min(worst, row == no_index ? 0 : rewards_[row]);
  for (Index state = 0; state < values_.size(); ++state) {
    if (chosen_[state] != no_index) values_[state] = worst / (1 - largest_sum_);
  }
}

bool Proposer::steer_toward_news() {
  std::vector<Index> steered = chosen_;
  Index tied = 0;
  for (Index state = 0; state < steered.size(); ++state) {
    const IndexRange rows = choices_.rows(state);
    if (rows.size() > 1 && safe_until_[state] > switch_margin_) continue;
    const auto is_tied = [&](Index row) {
      return value_of(row) >= values_[state] + residuals_[state] - switch_margin_;
    };
    if (!std::ranges::all_of(rows, is_tied)) continue;
    steered[state] = no_index;
    if (rows.size() > 1) ++tied;
  }
  if (tied < steered.size() / 2) return false;
  const std::size_t rows = choices_.may_end.size();
  find_predecessors();
  choose_toward_end({choices_.first_row, std::vector<bool>(rows)}, pattern_, predecessors_,
                    std::vector<bool>(rows, true), steered, entries_);
  for (Index state = 0; state < steered.size(); ++state) {
    if (steered[state] != no_index) chosen_[state] = steered[state];
  }
  return true;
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
    const RoughSolve outcome = solve_roughly(policy_pattern_, policy_entries_, residuals_, bits);
    if (outcome == RoughSolve::failed) return false;
    sweeps_per_bit_ = outcome == RoughSolve::by_factors ? 0.25 : 4;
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
  patience_ = 1;
  const auto size = static_cast<double>(chosen.size());
  // Values start below the optimum and only rise. Where episodes must end, that takes the values of
  // the first policy, and it makes every later policy end too.
  const bool from_policy = mixing_ || largest_sum_ > 1 - 1e-6;
  const bool is_first = !std::exchange(has_proposed_, true);
  if (!from_policy && is_first) start_from_lower_bound();
  switch_margin_ = from_policy ? HUGE_VAL : tolerance / 2;
  bool propagates_next = !from_policy;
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
      if (sweep.residual <= goal || idle_rounds > 3) break;
    }
    if (sweep.residual == 0) continue;
    report_progress("improving the policy", -std::log2(sweep.residual), -std::log2(goal));

    if (round == 0 && largest_sum_ < 1 - 1e-6 && is_first && steer_toward_news())
      propagates_next = false;
    if (propagates_next && (round == 0 || sweep.switches > 0 || sweep.residual < 64 * goal)) {
      propagates_next = propagate(goal / 8);
      continue;
    }
    // While many actions change, an accurate evaluation is wasted.
    const double changing = round == 0 ? 1 : sweep.switches / size;
    if (!evaluate(std::min(0.1, std::max(changing, goal / sweep.residual / 4)))) return {};
    propagates_next = !mixing_;
  }
  chosen = chosen_;
  return std::move(values_);
}

}  // namespace rloracle::control
