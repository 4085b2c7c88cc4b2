#pragma once

#include <array>

#include "rloracle/rules/named.hpp"

namespace rloracle {

/// What a user's code computes in.
enum class Precision { float32, float64 };

[[nodiscard]] inline std::string_view precision_name(Precision precision) {
  return precision == Precision::float32 ? "float32" : "float64";
}

/// Throws InputError, listing the names, for an unknown one.
[[nodiscard]] inline Precision precision_named(std::string_view name) {
  return named(std::array{Precision::float32, Precision::float64}, name, "precision",
               precision_name);
}

}  // namespace rloracle
