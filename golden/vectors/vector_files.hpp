#pragma once

#include <span>
#include <string>

#include "rloracle/io/json_writer.hpp"
#include "rloracle/vectors/check_function.hpp"

// golden/schema/vectors.schema.json and vectors-results.schema.json describe the two files.

namespace rloracle::vectors {

void write_vectors(Sink& sink, std::span<const VectorSet> sets);

/// The rule's definition, arguments, outputs and faults, as members of the open object.
void write_rule(JsonWriter& json, const Rule& rule);

/// As nested lists on one line.
void write_input(JsonWriter& json, const Input& input, const Array& array, Storage storage);

/// "float", "int" or "bool".
[[nodiscard]] std::string_view type_name(const Input& input, Storage storage);

/// Judges a results file, with these conventions declared besides its own. Throws InputError if it
/// is malformed or lacks a vector.
[[nodiscard]] FunctionReport judge_results(const std::string& path,
                                           const std::vector<std::string>& conventions);

}  // namespace rloracle::vectors
