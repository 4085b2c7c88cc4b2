#pragma once

#include <span>
#include <vector>

#include "rloracle/linear/words.hpp"

namespace rloracle::linear {

/// Some numbers in fixed point, refined from the top by signed digits: each step multiplies every
/// number by 2^shift and adds a digit. Appending never touches the earlier digits.
class Expansion {
 public:
  /// The first step's shift only places the point, and may be negative.
  void append(long shift, std::vector<Word> digits);

  [[nodiscard]] std::size_t steps() const { return digits_.size(); }
  /// After `steps` steps, a number is its integer times 2^-exponent.
  [[nodiscard]] long exponent(std::size_t steps) const { return exponents_[steps - 1]; }
  /// The fewest steps that reach the exponent, or all of them.
  [[nodiscard]] std::size_t steps_to_reach(long exponent) const;

  /// The integer of number i after `steps` steps.
  void assemble(Integer& result, std::size_t i, std::size_t steps) const;

 private:
  std::vector<std::vector<Word>> digits_;
  std::vector<long> exponents_;
};

}  // namespace rloracle::linear
