#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace rloracle::vectors {

/// Entries in row-major order. Flags are 0 and 1, and a single number has an empty shape.
struct Array {
  std::vector<std::size_t> shape;
  std::vector<double> values;

  /// Zeros.
  [[nodiscard]] static Array of_shape(std::vector<std::size_t> shape) {
    std::size_t count = 1;
    for (const std::size_t length : shape) count *= length;
    return {std::move(shape), std::vector<double>(count)};
  }

  /// One index for each axis.
  template <class... Indices>
  [[nodiscard]] double& operator()(Indices... indices) {
    return values.at(offset(indices...));
  }
  template <class... Indices>
  [[nodiscard]] double operator()(Indices... indices) const {
    return values.at(offset(indices...));
  }

 private:
  template <class... Indices>
  [[nodiscard]] std::size_t offset(Indices... indices) const {
    std::size_t place = 0;
    [[maybe_unused]] std::size_t axis = 0;
    ((place = place * shape.at(axis++) + static_cast<std::size_t>(indices)), ...);
    return place;
  }
};

/// A rule's arguments, by name.
using Inputs = std::map<std::string, Array, std::less<>>;

}  // namespace rloracle::vectors
