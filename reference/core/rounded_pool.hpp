#pragma once

#include <span>

#include "rloracle/core/number_pool.hpp"

namespace rloracle {

/// The relative precision of the fractions that stand in for formulas in a model.
inline constexpr long stand_in_bits = 100;

/// Makes a new pool of fractions, each within a relative 2^-bits of a number of the old one. So
/// signs are kept, and 0 stays 0.
class RoundedPool {
 public:
  enum Formulas : std::uint8_t { kept, dropped };

  RoundedPool(const NumberPool& source, long bits, Formulas formulas);

  /// The new index of a number.
  Index entry(Index old);

  /// Gives one distribution new indices, of fractions that sum to exactly 1. No test can show that
  /// formulas sum to 1, so the numbers meant are each divided by their sum. If that is seen to
  /// differ from 1, this returns false and changes nothing.
  [[nodiscard]] bool settle(std::span<Index> entries);
  /// The end of a message about the last distribution that did not settle: "sum to ...".
  [[nodiscard]] std::string complaint() const;

  [[nodiscard]] NumberPool take() && { return std::move(result_); }

 private:
  Index intern(Index old, const Rational& value);

  const NumberPool& source_;
  Formulas formulas_;
  Rational tolerance_;
  std::vector<Rational> values_;
  /// The values times 2^shift_, rounded down; exact for formulas.
  std::vector<Integer> scaled_;
  long shift_ = 0;
  std::vector<Index> renumbered_;
  NumberPool result_;
  Rational excess_;
};

}  // namespace rloracle
