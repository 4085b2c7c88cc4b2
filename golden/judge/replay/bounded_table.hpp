#pragma once

#include <optional>
#include <vector>

#include "rloracle/judge/replay/tracked_number.hpp"
#include "rloracle/rules/tabular_learner.hpp"

namespace rloracle {

/// Walks through the ways in which correct programs may have decided what the log leaves open,
/// such as a near-tie. One way is followed in each run.
class Branches {
 public:
  /// There are never more than `most` ways.
  explicit Branches(std::size_t most) : most_(most) {}

  /// This run's option, or nothing if there are too many ways to follow each.
  [[nodiscard]] std::optional<std::size_t> decide(std::size_t options);
  /// Turns to the next way, if one is left.
  [[nodiscard]] bool advance();

 private:
  struct Decision {
    std::size_t chosen;
    std::size_t options;
  };

  std::vector<Decision> decisions_;
  std::size_t made_ = 0;
  std::size_t ways_ = 1;
  std::size_t most_;
};

/// Bounds errors that updates spread to other entries, where adding absolute values step by step
/// would grow exponentially. Every error is Σ g_k ξ_k over the K roundings so far, with |ξ_k| <= 1,
/// so by Cauchy and Schwarz it is at most √(K Σ g_k²). The matrix of the Σ g_k g'_k follows each
/// linear update exactly, as a covariance would.
class ErrorEllipsoid {
 public:
  explicit ErrorEllipsoid(const std::vector<double>& bounds);

  void assign(const std::vector<Assignment<TrackedNumber>>& changes);
  [[nodiscard]] double bound(std::size_t entry) const {
    return std::sqrt(roundings_ * products_[entry * size_ + entry]);
  }

 private:
  std::size_t size_;
  double roundings_;
  std::vector<double> products_;
  std::vector<double> rows_;
  std::vector<double> block_;
};

/// The reference's table, with a bound on each entry's distance from that of a correct program. It
/// is the arithmetic that TabularLearner describes.
class BoundedTable {
 public:
  using Number = TrackedNumber;

  struct Errors {
    /// The program's unit roundoff.
    double roundoff;
    double reward;
    /// Whether an update can amplify errors, as traces and actors do.
    bool spread;
  };

  BoundedTable(std::vector<double> values, std::vector<double> bounds, const Errors& errors,
               Branches& branches);

  [[nodiscard]] Number at(std::size_t entry) const {
    return Number::of_entry(entry, values_[entry], bounds_[entry]);
  }
  [[nodiscard]] Number reward(double value) const { return Number(value, errors_.reward); }
  [[nodiscard]] Number rounded(Number x, std::size_t roundings) const;
  [[nodiscard]] static Number kept(const Number& x) { return Number(x.value, x.radius()); }
  [[nodiscard]] std::vector<std::size_t> may_be_greatest(std::vector<std::size_t> entries) const;
  [[nodiscard]] Number greatest(const std::vector<std::size_t>& entries) const;
  [[nodiscard]] Number one_of(const std::vector<Number>& options);
  void assign(const std::vector<Assignment<Number>>& changes);

  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] const std::vector<double>& bounds() const { return bounds_; }
  [[nodiscard]] bool was_updated(std::size_t entry) const { return updated_[entry]; }

 private:
  [[nodiscard]] std::size_t best_of(const std::vector<std::size_t>& entries) const;

  std::vector<double> values_;
  std::vector<double> bounds_;
  std::vector<bool> updated_;
  Errors errors_;
  Branches* branches_;
  std::optional<ErrorEllipsoid> ellipsoid_;
};

}  // namespace rloracle
