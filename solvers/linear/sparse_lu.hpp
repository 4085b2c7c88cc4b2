#pragma once

#include <vector>

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/elimination_plan.hpp"
#include "rloracle/linear/weights.hpp"

namespace rloracle::linear {

/// I - W = (I - L) D (I - U), without pivoting. For an M-matrix L and U are nonnegative, so only
/// the pivots are found by subtraction.
template <class Real>
class SparseLu {
 public:
  /// `turned` and `origins` are the result of reversing W's pattern.
  SparseLu(const Weights<Real>& w, const Graph& turned, const std::vector<Index>& origins,
           EliminationPlan plan)
      : plan_(std::move(plan)),
        index_(plan_.first.back()),
        lower_(index_.size()),
        upper_(index_.size()),
        inverse_pivot_(w.size()),
        work_(w.size()) {
    Frontier frontier(plan_);
    for (Index k = 0; k < w.size() && sound_; ++k) {
      if (k % 256 == 255) report_progress("factoring", k, w.size());
      const Index original = plan_.order[k];
      frontier.start(k);
      for (const Index e : w.pattern.edges(original)) {
        const Index j = plan_.place[w.pattern.target[e]];
        if (j < k) frontier.touch(j).in_row = w.value[e];
      }
      for (const Index e : turned.edges(original)) {
        const Index j = plan_.place[turned.target[e]];
        if (j < k) frontier.touch(j).in_column = w.value[origins[e]];
      }
      eliminate(k, frontier);
    }
  }

  /// False if rounding has destroyed a pivot.
  [[nodiscard]] bool is_sound() const { return sound_; }

  [[nodiscard]] double log2_determinant() const {
    double bits = 0;
    for (const Real& inverse : inverse_pivot_) bits -= log2_magnitude(inverse);
    return bits;
  }

  /// Replaces c by the solution.
  void solve(Real* x) {
    const auto size = static_cast<Index>(work_.size());
    const std::size_t* first = plan_.first.data();
    Real* work = work_.data();
    Real entry = 0;
    for (Index k = 0; k < size; ++k) work[k] = x[plan_.order[k]];
    for (Index k = 0; k < size; ++k) {
      entry = work[k];
      for (std::size_t p = first[k]; p < first[k + 1]; ++p) {
        add_product(work[index_[p]], lower_[p], entry);
      }
    }
    for (Index k = size; k-- > 0;) {
      entry = work[k];
      entry *= inverse_pivot_[k];
      // The latest result comes last, so that the other terms need not wait for it.
      for (std::size_t p = first[k + 1]; p-- > first[k];) {
        add_product(entry, upper_[p], work[index_[p]]);
      }
      work[k] = entry;
      x[plan_.order[k]] = entry;
    }
  }

 private:
  struct Pending {
    Real in_row = 0;
    Real in_column = 0;
  };

  /// Row k of L and column k of U while they are worked out.
  struct Frontier {
    explicit Frontier(const EliminationPlan& plan)
        : parent(plan.parent),
          filled(plan.first),
          pending(parent.size()),
          seen_in(parent.size()),
          pattern(parent.size()) {}

    void start(Index k) {
      seen_in[current = k] = k;
      top = pattern.size();
    }

    /// Adds j and its ancestors to the pattern, each before its own ancestors.
    Pending& touch(Index j) {
      std::size_t length = 0;
      for (Index i = j; seen_in[i] != current; i = parent[i]) {
        seen_in[i] = current;
        pattern[length++] = i;
      }
      while (length > 0) pattern[--top] = pattern[--length];
      return pending[j];
    }

    const std::vector<Index>& parent;
    std::vector<std::size_t> filled;
    std::vector<Pending> pending;
    std::vector<Index> seen_in;
    std::vector<Index> pattern;  // in use from `top` on
    std::size_t top = 0;
    Index current = 0;
  };

  void eliminate(Index k, Frontier& frontier) {
    Real returning = 0;
    Pending own;
    Pending* pending = frontier.pending.data();
    for (const Index j : std::span(frontier.pattern).subspan(frontier.top)) {
      own = pending[j];
      pending[j].in_row = 0;
      pending[j].in_column = 0;
      const std::size_t end = frontier.filled[j]++;
      for (std::size_t p = plan_.first[j]; p < end; ++p) {
        Pending& later = pending[index_[p]];
        add_product(later.in_row, upper_[p], own.in_row);
        add_product(later.in_column, lower_[p], own.in_column);
      }
      index_[end] = k;
      (lower_[end] = own.in_row) *= inverse_pivot_[j];
      (upper_[end] = own.in_column) *= inverse_pivot_[j];
      add_product(returning, lower_[end], own.in_column);
    }
    const Real pivot = Real(1) - returning;
    sound_ = is_positive(pivot);
    inverse_pivot_[k] = Real(1) / pivot;
  }

  EliminationPlan plan_;
  std::vector<Index> index_;
  std::vector<Real> lower_;  // by column
  std::vector<Real> upper_;  // by row
  std::vector<Real> inverse_pivot_;
  std::vector<Real> work_;
  bool sound_ = true;
};

}  // namespace rloracle::linear
