#pragma once

#include <array>
#include <string_view>

namespace rloracle {

/// What the solvers can compute. docs/solving.md and docs/long-run.md define them.
enum class Quantity {
  v,
  q,
  advantage,
  occupancy,
  objective,
  gradient,
  natural_gradient,
  variance,
  episode_length,
  stationary,
  gain,
  bias,
};

enum class Shape { scalar, by_state, by_pair };

struct QuantityInfo {
  Quantity quantity;
  /// In --show, in JSON and in Python.
  std::string_view name;
  Shape shape;
  bool needs_start;
};

/// In the order of the enumeration.
inline constexpr std::array quantities = {
    QuantityInfo{Quantity::v, "v", Shape::by_state, false},
    QuantityInfo{Quantity::q, "q", Shape::by_pair, false},
    QuantityInfo{Quantity::advantage, "advantage", Shape::by_pair, false},
    QuantityInfo{Quantity::occupancy, "occupancy", Shape::by_state, true},
    QuantityInfo{Quantity::objective, "J", Shape::scalar, true},
    QuantityInfo{Quantity::gradient, "gradient", Shape::by_pair, true},
    QuantityInfo{Quantity::natural_gradient, "natural_gradient", Shape::by_pair, true},
    QuantityInfo{Quantity::variance, "variance", Shape::by_state, false},
    QuantityInfo{Quantity::episode_length, "episode_length", Shape::by_state, false},
    QuantityInfo{Quantity::stationary, "stationary", Shape::by_state, false},
    QuantityInfo{Quantity::gain, "gain", Shape::by_state, false},
    QuantityInfo{Quantity::bias, "bias", Shape::by_state, false},
};

[[nodiscard]] constexpr const QuantityInfo& info(Quantity quantity) {
  return quantities[static_cast<std::size_t>(quantity)];
}

/// Throws InputError, listing the names, for an unknown one.
[[nodiscard]] Quantity quantity_named(std::string_view name);

}  // namespace rloracle
