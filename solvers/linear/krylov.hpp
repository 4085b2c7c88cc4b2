#pragma once

#include <algorithm>
#include <vector>

#include "rloracle/core/progress.hpp"
#include "rloracle/linear/sweep_matrix.hpp"
#include "rloracle/linear/weights.hpp"

namespace rloracle::linear {

/// BiCGSTAB (van der Vorst 1992) on the fixed point of a Gauss-Seidel sweep, x = c' + G x. The
/// sweep is both product and preconditioner, so each costs one pass over W.
template <class Real>
class Krylov {
 public:
  explicit Krylov(const Weights<Real>& w) : size_(w.size()) {
    w_.assign(size_, w.pattern.target, w.value, [&](Index row) { return w.pattern.edges(row); });
    for (Vector* vector : {&x_, &r_, &shadow_, &p_, &v_, &t_, &swept_}) {
      vector->resize(SweepMatrix<Real>::padded_size(size_));
    }
    // An irregular shadow residual avoids the breakdowns that sparse right-hand sides cause.
    std::uint32_t state = 1;
    for (Real& entry : shadow_) entry = 0.5 + (state = state * 1664525U + 1013904223U) * 0x1p-32;
  }

  /// Replaces c by the solution once the residual has fallen by `bits`. Returns false, and leaves
  /// c alone, when it becomes plain that this takes more than `sweep_limit` sweeps.
  bool solve(Real* c, double bits, double sweep_limit) {
    for (Vector* vector : {&x_, &r_, &t_}) std::ranges::fill(*vector, 0);
    std::copy_n(c, size_, t_.begin());
    w_.sweep(
        r_.data(), [&](Index i) -> const Real& { return t_[i]; },
        [&](Index i, const Real& sum) { r_[i] = sum; });
    swept_ = p_ = r_;
    auto [square, rho] = dots(r_, r_, shadow_);
    const double start = log2_magnitude(square) / 2;
    double gained = std::isinf(start) && start < 0 ? bits : 0;
    for (double sweeps = 0; gained < bits; sweeps += 2) {
      // Convergence is erratic at first, so the forecast is trusted only by a wide margin.
      const bool hopeless = sweeps >= 12 && 8 * sweeps > sweep_limit &&
                            sweeps * bits > 2 * sweep_limit * (gained + 2);
      if (sweeps > sweep_limit || hopeless) return false;
      if (size_ > 10'000) report_progress("iterating", gained, bits);

      multiply(v_);
      const Real alpha = rho / dots(v_, shadow_, shadow_).first;
      update(swept_, r_, Real(0) - alpha, v_);
      r_ = swept_;
      multiply(t_);
      const auto [along, length] = dots(t_, r_, t_);
      // The length is 0 when the first half of the step has solved the system.
      const Real omega = is_positive(length) ? along / length : Real(1);
      update(x_, x_, alpha, p_);
      update(x_, x_, omega, r_);
      update(r_, r_, Real(0) - omega, t_);

      const auto [next_square, next_rho] = dots(r_, r_, shadow_);
      const double now = start - log2_magnitude(next_square) / 2;
      if (std::isnan(now)) return false;
      gained = std::max(gained, now);
      update(p_, p_, Real(0) - omega, v_);
      update(p_, r_, next_rho / rho * (alpha / omega), p_);
      swept_ = p_;
      rho = next_rho;
    }
    std::copy_n(x_.begin(), size_, c);
    return true;
  }

 private:
  using Vector = std::vector<Real>;

  /// x·y and x·z, in independent partial sums so that the additions overlap.
  static std::pair<Real, Real> dots(const Vector& x, const Vector& y, const Vector& z) {
    std::array<Real, 4> a{};
    std::array<Real, 4> b{};
    for (std::size_t i = 0; i < x.size(); i += 4) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) {
        add_product(a[k], x[i + k], y[i + k]);
        add_product(b[k], x[i + k], z[i + k]);
      }
    }
    return {(a[0] += a[1]) += (a[2] += a[3]), (b[0] += b[1]) += (b[2] += b[3])};
  }

  /// result = x + factor y, where the result may be either.
  static void update(Vector& result, const Vector& x, const Real& given, const Vector& y) {
    const Real factor = given;  // NOLINT(performance-unnecessary-copy-initialization): no aliasing
    std::array<Real, 4> sums{};
    for (std::size_t i = 0; i < x.size(); i += 4) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) add_product(sums[k] = x[i + k], factor, y[i + k]);
#pragma GCC unroll 4
      for (std::size_t k = 0; k < 4; ++k) result[i + k] = sums[k];
    }
  }

  /// result = (I - G) swept_, which it uses up.
  void multiply(Vector& result) {
    w_.sweep(
        swept_.data(), [](Index) { return 0.0; },
        [&](Index i, const Real& sum) {
          (result[i] = swept_[i]) -= sum;
          swept_[i] = sum;
        });
  }

  Index size_;
  SweepMatrix<Real> w_;
  Vector x_, r_, shadow_, p_, v_, t_, swept_;
};

}  // namespace rloracle::linear
