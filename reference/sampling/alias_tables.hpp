#pragma once

#include <array>
#include <span>
#include <vector>

#include "rloracle/core/numbers.hpp"
#include "rloracle/sampling/random_stream.hpp"

namespace rloracle {

/// Distributions that are drawn from in constant time, by Walker's method. They are built in exact
/// numbers, so a probability is off by about 2^-64 for each item of its distribution.
class AliasTables {
 public:
  /// The items of all distributions are numbered consecutively.
  struct Range {
    Index first = 0;
    Index count = 0;
  };

  /// `probabilities` sum to 1, or are empty.
  Range add(std::span<const Rational> probabilities);

  [[nodiscard]] Index draw(Range range, RandomStream& random) const {
    const __uint128_t scaled = static_cast<__uint128_t>(random.next()) * range.count;
    const Cell& cell = cells_[range.first + static_cast<Index>(scaled >> 64)];
    return cell.items[static_cast<std::uint64_t>(scaled) >= cell.threshold ? 1 : 0];
  }

 private:
  struct Cell {
    std::uint64_t threshold;
    std::array<Index, 2> items;
  };

  std::vector<Cell> cells_;
};

}  // namespace rloracle
