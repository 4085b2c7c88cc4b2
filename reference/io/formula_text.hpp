#pragma once

#include <optional>

#include "rloracle/core/real.hpp"
#include "rloracle/io/json_value.hpp"
#include "rloracle/io/table_reader.hpp"

// Formulas where a file may hold one. Each reader is empty for text that is not written as a
// formula, and throws InputError with the place for a bad one.

namespace rloracle {

[[nodiscard]] std::optional<Real> formula_in(const TableReader& table, std::size_t column);
[[nodiscard]] std::optional<Real> formula_in(const JsonValue& json);

/// A number or a formula.
[[nodiscard]] Real real_in(TableReader& table, std::size_t column);
[[nodiscard]] Real real_in(const JsonValue& json);

}  // namespace rloracle
