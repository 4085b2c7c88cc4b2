#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle {
namespace {

void write_mdp_members(JsonWriter& json, const Mdp& mdp) {
  const std::vector<std::string> probabilities = texts_of(mdp.probabilities());
  const std::vector<std::string> rewards = texts_of(mdp.rewards());
  json.key("states").array(mdp.states().names());
  json.key("actions").array(mdp.actions().names());
  json.key("outcomes").begin_array();
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      json.begin_array().value(mdp.states()[mdp.state_of(pair)]);
      json.value(mdp.actions()[mdp.action_of(pair)]).value(mdp.states()[outcome.next_state]);
      json.plain_string(probabilities[outcome.probability]).plain_string(rewards[outcome.reward]);
      json.value(outcome.terminated).end_array();
    }
  }
  json.end_array();
}

void write_grid(JsonWriter& json, const Model& model) {
  json.begin_array();
  for (const auto& row : model.grid) {
    json.begin_array();
    for (const auto& cell : row) cell ? json.value(model.mdp.states()[*cell]) : json.null();
    json.end_array();
  }
  json.end_array();
}

}  // namespace

void write_json(JsonWriter& json, const Mdp& mdp) {
  write_mdp_members(json.begin_object(), mdp);
  json.end_object();
}

void write_json(JsonWriter& json, const Model& model) {
  const Mdp& mdp = model.mdp;
  json.begin_object();
  if (!model.name.empty()) json.member("name", model.name);
  if (!model.description.empty()) json.member("description", model.description);
  if (!model.source.empty()) json.member("source", model.source);
  if (model.discount) json.member("discount", *model.discount);
  write_mdp_members(json, mdp);
  if (model.start) write_json(json.key("start"), mdp, *model.start);
  if (!model.policies.empty()) {
    json.key("policies").begin_object();
    for (const auto& [name, policy] : model.policies) write_json(json.key(name), mdp, policy);
    json.end_object();
  }
  if (!model.features.empty()) {
    json.key("features").begin_object();
    for (Index state = 0; state < mdp.state_count(); ++state) {
      json.key(mdp.states()[state]).array(model.features[state]);
    }
    json.end_object();
  }
  if (!model.grid.empty()) write_grid(json.key("grid"), model);
  if (model.probe) write_json(json.key("probe"), mdp, *model.probe);
  json.end_object();
}

void write_json(JsonWriter& json, const Mdp& mdp, const Policy& policy) {
  const std::vector<std::string> shares = texts_of(policy.pool());
  json.begin_object();
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (mdp.is_terminal(state)) continue;
    json.key(mdp.states()[state]).begin_object(JsonWriter::one_line);
    for (const Index pair : mdp.pairs(state)) {
      if (!policy.takes(pair)) continue;
      json.key(mdp.actions()[mdp.action_of(pair)]).plain_string(shares[policy.pool_index(pair)]);
    }
    json.end_object();
  }
  json.end_object();
}

void write_json(JsonWriter& json, const Mdp& mdp, const StateDistribution& start) {
  json.begin_object();
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (start[state] != 0) json.key(mdp.states()[state]).plain_string(start.real(state).text());
  }
  json.end_object();
}

}  // namespace rloracle
