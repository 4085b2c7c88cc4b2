#include "rloracle/values/long_run.hpp"

#include <algorithm>
#include <numeric>

#include "rloracle/linear/solve.hpp"
#include "rloracle/values/evaluation.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {
namespace {

/// Entry i is 1 where marks[i] is 0, and 0 where it is no_index.
EnclosureVector ones_at(std::span<const Index> marks) {
  return gather(over_one_denominator(std::vector<Rational>{1}), marks);
}

SparseMatrix membership_matrix(const Graph& classes, Index state_count) {
  return {classes, state_count,
          Entries<Word>{std::vector<Word>(classes.target.size(), 1),
                        std::vector<Word>(classes.size(), 1)}};
}

/// By class: the state where an even spread gathers most in a few lazy steps. The return time is
/// one over the stationary share, so against a drift it would be exponentially long.
std::vector<Index> busy_states(const SparseMatrix& transitions, const Graph& classes) {
  constexpr int steps = 24;
  const Graph& pattern = transitions.pattern();
  const std::vector<double> chances = transitions.doubles();
  std::vector<double> mass(pattern.size(), 1);
  for (int step = 0; step < steps; ++step) {
    std::vector<double> next = mass;
    for (const Index state : classes.target) {
      for (const Index k : pattern.edges(state))
        next[pattern.target[k]] += mass[state] * chances[k];
    }
    mass = std::move(next);
  }
  std::vector<Index> busiest(classes.size());
  for (Index k = 0; k < classes.size(); ++k) {
    busiest[k] = std::ranges::max(classes[k], {}, [&](Index state) { return mass[state]; });
  }
  return busiest;
}

/// Entry by entry, for divisors known to be at least 1.
EnclosureVector quotients(const EnclosureVector& x, const EnclosureVector& divisors,
                          const Accuracy& accuracy) {
  std::vector<Enclosure> result = x.enclosures();
  for (Index i = 0; i < x.size(); ++i) {
    const Enclosure divisor = divisors[i];
    result[i] = result[i] / Enclosure(std::max(divisor.lower, Rational(1)), divisor.upper);
  }
  return shortened(EnclosureVector(result), accuracy);
}

}  // namespace

LongRun::LongRun(const Mdp& mdp, const Policy& policy, const Accuracy& accuracy)
    : accuracy_(accuracy),
      structure_(mdp, policy),
      transitions_(state_transitions(mdp, policy, 1)),
      membership_(membership_matrix(structure_.closed_classes, mdp.state_count())),
      may_end_(mdp.state_count()),
      class_of_(mdp.state_count(), no_index),
      fate_(class_of_),
      uncut_(mdp.state_count()) {
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    fate_[mdp.state_of(pair)] = 0;
    if (policy.takes(pair) && std::ranges::any_of(mdp.outcomes(pair), &Outcome::terminated)) {
      may_end_[mdp.state_of(pair)] = true;
    }
  }
  const Graph& classes = structure_.closed_classes;
  has_one_fate_ = classes.size() == 1 && std::ranges::count(may_end_, true) == 0;
  std::iota(uncut_.begin(), uncut_.end(), 0);
  transient_ = uncut_;
  std::vector<Index> recurrent = class_of_;
  std::vector<Index> references = class_of_;
  for (Index k = 0; k < classes.size(); ++k) {
    for (const Index state : classes[k]) {
      class_of_[state] = k;
      recurrent[state] = std::exchange(transient_[state], no_index);
    }
  }
  std::vector<Index> rows = recurrent;
  for (const Index state : busy_states(transitions_, classes)) {
    rows[state] = uncut_[state] = no_index;
    references[state] = 0;
  }
  visits_ = solve_linear(transitions_.select(recurrent).transposed().select(rows),
                         ones_at(references), accuracy);
}

EnclosureVector LongRun::class_shares() const {
  const EnclosureVector ones = ones_at(std::vector<Index>(membership_.row_count()));
  return visits_ * gather(quotients(ones, apply(membership_, visits_), accuracy_), class_of_);
}

EnclosureVector LongRun::class_totals(const EnclosureVector& x) const {
  return gather(apply(membership_, x), class_of_);
}

EnclosureVector LongRun::class_means(const EnclosureVector& x) const {
  return quotients(apply(membership_, visits_ * x), apply(membership_, visits_), accuracy_);
}

EnclosureVector LongRun::limit(const EnclosureVector& x) const {
  if (has_one_fate_) return gather(class_means(x), fate_);
  return solve_linear(transitions_.select(transient_), gather(class_means(x), class_of_),
                      accuracy_);
}

EnclosureVector LongRun::deviation(const EnclosureVector& y) const {
  const EnclosureVector relative = sum_until_cut(y);
  return relative - limit(relative);
}

EnclosureVector LongRun::sum_until_cut(const EnclosureVector& y) const {
  return solve_linear(transitions_.select(uncut_), gather(y, uncut_), accuracy_);
}

EnclosureVector differential_action_values(const Mdp& mdp, const EnclosureVector& gain,
                                           const EnclosureVector& bias) {
  return action_values(mdp, 1, bias) - spread_to_pairs(mdp, gain);
}

EnclosureVector one_per_step(const Mdp& mdp) {
  return widened_where_acting(mdp, ones_at(std::vector<Index>(mdp.state_count())), 0);
}

}  // namespace rloracle
