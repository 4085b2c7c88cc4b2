#pragma once

#include "rloracle/format/golden.hpp"
#include "rloracle/io/json_value.hpp"

// The numbers of a golden file. Each reader throws InputError for the wrong form.

namespace rloracle {

/// An object with "float" and "exact" or, unless `exact_only`, "float", "lower" and "upper".
[[nodiscard]] StatedValues read_stated_values(const JsonValue& json, const Mdp& mdp, Shape shape,
                                              bool exact_only);

/// An array of so many exact numbers.
[[nodiscard]] std::vector<StatedNumber> read_number_list(const JsonValue& json, std::size_t length);

}  // namespace rloracle
