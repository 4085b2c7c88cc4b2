#pragma once

#include <algorithm>
#include <vector>

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/weights.hpp"

namespace rloracle::linear {

/// BiCGSTAB (van der Vorst 1992) on the fixed point of a Gauss-Seidel sweep, x = c' + G x. The
/// sweep is both product and preconditioner, so each costs one pass over W.
template <class Real>
class Krylov {
 public:
  explicit Krylov(Index size)
      : x_(size), r_(size), shadow_(size), p_(size), v_(size), t_(size), swept_(size) {
    // An irregular shadow residual avoids the breakdowns that sparse right-hand sides cause.
    std::uint32_t state = 1;
    for (Real& entry : shadow_) entry = 0.5 + (state = state * 1664525U + 1013904223U) * 0x1p-32;
  }

  /// Replaces c by the solution once the residual has fallen by `bits`. Returns false, and leaves
  /// c alone, when it becomes plain that this takes more than `sweep_limit` sweeps.
  bool solve(const Weights<Real>& w, Real* c, double bits, double sweep_limit) {
    const Index size = w.size();
    for (Index i = 0; i < size; ++i) x_[i] = r_[i] = p_[i] = v_[i] = 0;
    Real sum = 0;
    for (Index i = 0; i < size; ++i) {
      w.add_row(sum = c[i], i, r_.data());
      r_[i] = sum;
    }
    const double start = log2_magnitude(dot(r_, r_)) / 2;
    Real rho = 1;
    Real alpha = 1;
    Real omega = 1;
    double gained = std::isinf(start) && start < 0 ? bits : 0;
    for (double sweeps = 0; gained < bits; sweeps += 2) {
      // Convergence is erratic at first, so the forecast is trusted only by a wide margin.
      const bool hopeless = sweeps >= 12 && 8 * sweeps > sweep_limit &&
                            sweeps * bits > 2 * sweep_limit * (gained + 2);
      if (sweeps > sweep_limit || hopeless) return false;
      if (size > 10'000) report_progress("iterating", gained, bits);
      const Real next_rho = dot(shadow_, r_);
      const Real beta = next_rho / rho * (alpha / omega);
      rho = next_rho;
      add_multiple(p_, Real(0) - omega, v_);
      for (Index i = 0; i < size; ++i) (p_[i] *= beta) += r_[i];
      multiply(w, p_, v_);
      alpha = rho / dot(shadow_, v_);
      if (start - advance(alpha, p_, v_) >= bits) break;
      multiply(w, r_, t_);
      omega = dot(t_, r_) / dot(t_, t_);
      const double now = start - advance(omega, r_, t_);
      if (std::isnan(now)) return false;
      gained = std::max(gained, now);
    }
    std::ranges::copy(x_, c);
    return true;
  }

 private:
  using Vector = std::vector<Real>;

  static Real dot(const Vector& x, const Vector& y) {
    Real sums[4] = {0, 0, 0, 0};  // independent, so that the additions overlap
    std::size_t i = 0;
    for (; i + 4 <= x.size(); i += 4) {
      for (std::size_t k = 0; k < 4; ++k) add_product(sums[k], x[i + k], y[i + k]);
    }
    for (; i < x.size(); ++i) add_product(sums[0], x[i], y[i]);
    return (sums[0] += sums[1]) += (sums[2] += sums[3]);
  }

  static void add_multiple(Vector& sum, const Real& factor, const Vector& x) {
    const Real local = factor;  // known not to change as the sum does
    for (std::size_t i = 0; i < x.size(); ++i) add_product(sum[i], local, x[i]);
  }

  /// result = (I - G) x.
  void multiply(const Weights<Real>& w, const Vector& x, Vector& result) {
    swept_ = x;
    Real sum = 0;
    for (Index i = 0; i < w.size(); ++i) {
      w.add_row(sum = 0, i, swept_.data());
      swept_[i] = sum;
      (result[i] = x[i]) -= sum;
    }
  }

  /// Moves x along a direction whose product is `image`; returns log2 of the new residual's norm.
  double advance(const Real& step, const Vector& direction, const Vector& image) {
    add_multiple(x_, step, direction);
    add_multiple(r_, Real(0) - step, image);
    return log2_magnitude(dot(r_, r_)) / 2;
  }

  Vector x_, r_, shadow_, p_, v_, t_, swept_;
};

}  // namespace rloracle::linear
