#pragma once

#include <optional>
#include <vector>

#include "rloracle/core/hash_index.hpp"
#include "rloracle/core/real.hpp"

namespace rloracle {

/// Distinct numbers, each stored once. A model has millions of outcomes but few probabilities.
/// The value of a formula is a fraction that stands in for it.
class NumberPool {
 public:
  /// The number's index; equal numbers get equal indices.
  Index intern(const Rational& value);
  Index intern_real(const Real& number);
  Index intern_stand_in(const Real& number, const Rational& value);

  /// Whether every value is the number itself, and no stand-in.
  [[nodiscard]] bool is_exact() const { return reals_.empty(); }
  [[nodiscard]] bool is_exact(Index i) const { return i >= reals_.size() || !reals_[i]; }
  [[nodiscard]] Real real(Index i) const { return is_exact(i) ? Real(values_[i]) : *reals_[i]; }

  [[nodiscard]] Index size() const { return static_cast<Index>(values_.size()); }
  [[nodiscard]] const Rational& operator[](Index i) const { return values_[i]; }
  [[nodiscard]] const std::vector<Rational>& values() const { return values_; }
  /// The nearest doubles, by index.
  [[nodiscard]] std::vector<double> doubles() const;

 private:
  std::vector<Rational> values_;
  std::vector<std::optional<Real>> reals_;  // as far as the last stand-in
  HashIndex by_hash_;
};

}  // namespace rloracle
