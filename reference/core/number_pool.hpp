#pragma once

#include <unordered_map>
#include <vector>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// Distinct numbers, each stored once. A model has millions of outcomes but few probabilities.
class NumberPool {
 public:
  /// The number's index; equal numbers get equal indices.
  Index intern(const Rational& value);

  [[nodiscard]] Index size() const { return static_cast<Index>(values_.size()); }
  [[nodiscard]] const Rational& operator[](Index i) const { return values_[i]; }
  [[nodiscard]] const std::vector<Rational>& values() const { return values_; }
  /// The nearest doubles, by index.
  [[nodiscard]] std::vector<double> doubles() const;

 private:
  std::vector<Rational> values_;
  std::unordered_multimap<std::size_t, Index> by_hash_;
};

}  // namespace rloracle
