#include "rloracle/core/setting_keys.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle {
namespace {

struct ActionTableKey {
  const char* name;
  std::vector<Rational> Settings::* member;
};

constexpr ActionTableKey probe_action_tables[] = {
    {"action_values", &Settings::action_values},
    {"second_action_values", &Settings::second_action_values}};

std::vector<std::string> probe_key_names() {
  std::vector<std::string> names;
  const auto add = [&](const auto& keys) {
    for (const auto& key : keys) names.emplace_back(key.name);
  };
  add(policy_keys);
  add(count_keys);
  add(number_keys);
  add(probe_action_tables);
  names.insert(names.end(), {"values", "tolerance"});
  return names;
}

Rational probe_number(const JsonValue& json, const std::optional<NumberRange>& range) {
  if (range && !range->contains(json.rational())) json.fail("it must be " + range->text());
  return json.rational();
}

}  // namespace

Settings probe_from_json(const JsonValue& json, const Mdp& mdp) {
  json.allow_only(probe_key_names());
  Settings probe;
  for (const auto& key : policy_keys) {
    if (const auto given = json.find(key.name))
      probe.*key.member = strict_policy_from_json(*given, mdp);
  }
  for (const auto& key : count_keys) {
    if (const auto given = json.find(key.name))
      probe.*key.member = given->count(key.least, key.most);
  }
  for (const auto& key : number_keys) {
    if (const auto given = json.find(key.name)) probe.*key.member = probe_number(*given, key.range);
  }
  if (const auto values = json.find("values")) {
    for (const JsonValue& value : values->items(mdp.state_count())) {
      probe.values.push_back(value.rational());
    }
  }
  for (const auto& key : probe_action_tables) {
    const std::optional<JsonValue> table = json.find(key.name);
    if (!table) continue;
    for (const JsonValue& row : table->items(mdp.state_count())) {
      for (const JsonValue& value : row.items(mdp.actions().size())) {
        (probe.*key.member).push_back(value.rational());
      }
    }
  }
  if (const auto tolerances = json.find("tolerance")) {
    for (const auto& [estimator, tolerance] : tolerances->members()) {
      probe.tolerance.emplace(estimator, probe_number(tolerance, above_zero()));
    }
  }
  return probe;
}

void write_json(JsonWriter& json, const Mdp& mdp, const Settings& probe) {
  json.begin_object();
  for (const auto& key : policy_keys) {
    if (const auto& policy = probe.*key.member) write_json(json.key(key.name), mdp, *policy);
  }
  for (const auto& key : count_keys) {
    if (const auto& count = probe.*key.member) json.member(key.name, *count);
  }
  for (const auto& key : number_keys) {
    if (const auto& number = probe.*key.member) json.member(key.name, *number);
  }
  if (!probe.values.empty()) json.key("values").array(probe.values);
  const std::size_t width = mdp.actions().size();
  for (const auto& key : probe_action_tables) {
    std::span<const Rational> rest = probe.*key.member;
    if (rest.empty()) continue;
    json.key(key.name).begin_array();
    for (; !rest.empty(); rest = rest.subspan(width)) json.array(rest.first(width));
    json.end_array();
  }
  if (!probe.tolerance.empty()) {
    json.key("tolerance").begin_object();
    for (const auto& [estimator, tolerance] : probe.tolerance) json.member(estimator, tolerance);
    json.end_object();
  }
  json.end_object();
}

}  // namespace rloracle
