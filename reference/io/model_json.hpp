#pragma once

#include "rloracle/core/model.hpp"
#include "rloracle/io/json_value.hpp"
#include "rloracle/io/json_writer.hpp"

// Models, policies and start distributions as JSON values; docs/files.md has the format. Reading
// what was written gives the same states, actions and outcomes in the same order.
//
// A reader with Notices takes users' files, and recovers probabilities that came from floats. A
// strict reader takes every number and outcome as written, or throws InputError.

namespace rloracle {

[[nodiscard]] Model model_from_json(const JsonValue& json, Notices& notices);
[[nodiscard]] Model strict_model_from_json(const JsonValue& json);
void write_json(JsonWriter& json, const Model& model);
/// A model of nothing but the states, the actions and the outcomes.
void write_json(JsonWriter& json, const Mdp& mdp);

[[nodiscard]] Policy policy_from_json(const JsonValue& json, const Mdp& mdp, Notices& notices);
[[nodiscard]] Policy strict_policy_from_json(const JsonValue& json, const Mdp& mdp);
void write_json(JsonWriter& json, const Mdp& mdp, const Policy& policy);

[[nodiscard]] StateDistribution start_from_json(const JsonValue& json, const Mdp& mdp,
                                                Notices& notices);
[[nodiscard]] StateDistribution strict_start_from_json(const JsonValue& json, const Mdp& mdp);
void write_json(JsonWriter& json, const Mdp& mdp, const StateDistribution& start);

/// A model's `probe` object.
[[nodiscard]] Settings probe_from_json(const JsonValue& json, const Mdp& mdp);
void write_json(JsonWriter& json, const Mdp& mdp, const Settings& probe);

}  // namespace rloracle
