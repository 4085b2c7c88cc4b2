#include "rloracle/format/stored_model.hpp"

#include <fmt/format.h>

#include "rloracle/cases/table_hash.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle {
namespace {

Mdp rebuilt_case(const JsonValue& json) {
  CaseRecipe recipe{std::string(json.at("case").string())};
  for (const auto& [name, value] : json.at("parameters").members()) {
    recipe.parameters.emplace(name, value.rational());
  }
  try {
    return load_case(recipe).mdp;
  } catch (const Error& error) {
    json.fail(error.what());
  }
}

}  // namespace

void write_stored_model(JsonWriter& json, const Mdp& mdp, const std::optional<CaseRecipe>& recipe) {
  if (!recipe || (mdp.outcome_count() <= most_stored_case_outcomes &&
                  !case_summary(recipe->name).stored_briefly)) {
    write_json(json, mdp);
    return;
  }
  json.begin_object().member("case", recipe->name);
  json.key("parameters").begin_object(JsonWriter::one_line);
  for (const auto& [name, value] : recipe->parameters) json.member(name, value);
  json.end_object().member("hash", table_hash(mdp)).end_object();
}

Mdp read_stored_model(const JsonValue& json) {
  if (!json.find("case")) {
    json.allow_only({"states", "actions", "outcomes"});
    return strict_model_from_json(json).mdp;
  }
  json.allow_only({"case", "parameters", "hash"});
  const JsonValue stated = json.at("hash");
  Mdp mdp = rebuilt_case(json);
  if (const std::string hash = table_hash(mdp); stated.string() != hash) {
    stated.fail(
        fmt::format("the case with these parameters has the hash {}, so the file is about "
                    "another table; write it again with `rloracle golden`",
                    hash));
  }
  return mdp;
}

}  // namespace rloracle
