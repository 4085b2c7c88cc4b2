#pragma once

#include "rloracle/vectors/check_function.hpp"

namespace rloracle::vectors {

/// Compares answers with what is expected of them, at one precision.
struct Comparison {
  const Rule& rule;
  std::vector<std::size_t> outputs;
  Precision precision;
  double largest_share = 0;

  [[nodiscard]] double unit(Storage storage) const {
    const bool single = precision == Precision::float32 || storage == Storage::float32;
    return single ? float32_unit : float64_unit;
  }

  /// The miss comes without its vector.
  std::optional<Miss> operator()(const std::vector<Expected>& expected, Storage storage,
                                 const Answer& answer);
};

}  // namespace rloracle::vectors
