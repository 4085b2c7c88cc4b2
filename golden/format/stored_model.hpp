#pragma once

#include <optional>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/io/json_value.hpp"
#include "rloracle/io/json_writer.hpp"

// The "model" of a golden file: its rows or, for a huge case, how to build them again.

namespace rloracle {

/// A case with more outcomes than this is stored by name.
inline constexpr std::size_t most_stored_case_outcomes = 100'000;

/// `recipe`, if there is one, must build `mdp`.
void write_stored_model(JsonWriter& json, const Mdp& mdp, const std::optional<CaseRecipe>& recipe);

/// Throws InputError if the named case does not build the table of the stated hash.
[[nodiscard]] Mdp read_stored_model(const JsonValue& json);

}  // namespace rloracle
