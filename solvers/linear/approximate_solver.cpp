#include "rloracle/linear/approximate_solver.hpp"

#include <cmath>
#include <limits>

#include "rloracle/linear/krylov.hpp"
#include "rloracle/linear/sparse_lu.hpp"

namespace rloracle::linear {

/// One strongly connected block. Neither method wins everywhere: factors fill in on random graphs,
/// and iteration stalls on rings and strong drift. So it iterates for as long as that is cheaper
/// than the factorisation, whose cost is first guessed and only then worked out.
template <class Real>
class ApproximateSolver<Real>::Block {
 public:
  Block(Weights<Real> w, Index begin, double solves)
      : w_(std::move(w)), begin_(begin), size_(w_.size()), solves_(solves) {
    const double ordering_sweeps = 100 + 3 * std::sqrt(size_);
    sweep_limit_ = 25 + ordering_sweeps / solves;
    constexpr double fewest_sweeps = 8;
    const double work_limit = size_ <= 32 ? unlimited : solves * fewest_sweeps * sweep_work();
    if (looks_banded()) plan_ = plan(false, work_limit);
    if (plan_) factor();
  }

  [[nodiscard]] Index begin() const { return begin_; }
  [[nodiscard]] Index end() const { return begin_ + size_; }
  [[nodiscard]] const SparseLu<Real>* factors() const { return factors_.get(); }

  bool solve(Real* c, double bits) {
    if (!factors_) {
      if (!krylov_) krylov_ = std::make_unique<Krylov<Real>>(w_);
      if (krylov_->solve(c, bits, sweep_limit_)) return true;
      if (!plan_) {
        plan_ = plan(true, unlimited);
        const double affordable = plan_ ? plan_->work(solves_) / solves_ / sweep_work() : 1e5;
        if (affordable > 1.5 * sweep_limit_) {
          sweep_limit_ = affordable;
          if (krylov_->solve(c, bits, sweep_limit_)) return true;
        }
        if (!plan_) return false;
      }
      factor();
    }
    if (factors_->is_sound()) factors_->solve(c);
    return factors_->is_sound();
  }

 private:
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  [[nodiscard]] double sweep_work() const {
    return static_cast<double>(w_.value.size()) + 6.0 * size_;
  }

  /// Spares wide patterns the search for their fill. The envelope bounds the fill from above.
  [[nodiscard]] bool looks_banded() const {
    double envelope = 0;
    for (Index row = 0; row < size_; ++row) {
      Index reach = 0;
      for (const Index j : w_.pattern[row]) reach = std::max(reach, j > row ? j - row : row - j);
      envelope += reach;
    }
    return size_ <= 32 || envelope <= 4 * sweep_work();
  }

  std::optional<EliminationPlan> plan(bool reorder, double work_limit) {
    if (turned_.size() == 0) turned_ = reversed(w_.pattern, size_, &origins_);
    return plan_elimination(w_.pattern, turned_, reorder, solves_, work_limit);
  }

  void factor() {
    krylov_.reset();
    factors_ = std::make_unique<SparseLu<Real>>(w_, turned_, origins_, std::move(*plan_));
  }

  Weights<Real> w_;
  Index begin_;
  Index size_;
  double solves_;
  double sweep_limit_;
  Graph turned_;
  std::vector<Index> origins_;
  std::optional<EliminationPlan> plan_;
  std::unique_ptr<Krylov<Real>> krylov_;
  std::unique_ptr<SparseLu<Real>> factors_;
};

template <class Real>
ApproximateSolver<Real>::ApproximateSolver(Weights<Real> w, const std::vector<Index>& block_ends,
                                           double solves) {
  if (block_ends.size() == 1 && w.size() > 1) {
    blocks_.emplace_back(std::move(w), 0, solves);
    return;
  }
  Index begin = 0;
  for (const Index end : block_ends) {
    Weights<Real> within;
    if (end - begin > 1) {
      const Index entries = w.pattern.first[end] - w.pattern.first[begin];
      within.pattern.first.reserve(end - begin + 1);
      within.pattern.target.reserve(entries);
      within.value.reserve(entries);
    }
    for (Index row = begin; row < end; ++row) {
      for (const Index k : w.pattern.edges(row)) {
        const Index column = w.pattern.target[k];
        Weights<Real>& part = column < begin ? between_blocks_ : within;
        part.pattern.target.push_back(column < begin ? column : column - begin);
        part.value.push_back(w.value[k]);
      }
      between_blocks_.pattern.end_list();
      if (end - begin > 1) within.pattern.end_list();
    }
    if (end - begin > 1) blocks_.emplace_back(std::move(within), begin, solves);
    begin = end;
  }
}

template <class Real>
ApproximateSolver<Real>::~ApproximateSolver() = default;

template <class Real>
bool ApproximateSolver<Real>::solve(std::vector<Real>& c, double bits) {
  Index row = 0;
  Real sum = 0;
  const auto substitute_up_to = [&](Index end) {
    if (between_blocks_.value.empty()) return;
    for (; row < end; ++row) {
      between_blocks_.add_row(sum = c[row], row, c.data());
      c[row] = sum;
    }
  };
  for (Block& block : blocks_) {
    substitute_up_to(block.end());
    if (!block.solve(c.data() + block.begin(), bits)) return false;
  }
  substitute_up_to(static_cast<Index>(c.size()));
  return true;
}

template <class Real>
bool ApproximateSolver<Real>::is_factored() const {
  return std::ranges::all_of(blocks_,
                             [](const Block& block) { return block.factors() != nullptr; });
}

template <class Real>
std::optional<double> ApproximateSolver<Real>::log2_determinant() const {
  if (!is_factored()) return std::nullopt;
  double bits = 0;
  for (const Block& block : blocks_) bits += block.factors()->log2_determinant();
  return bits;
}

template class ApproximateSolver<double>;
template class ApproximateSolver<WideFloat>;

}  // namespace rloracle::linear
