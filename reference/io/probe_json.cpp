#include "rloracle/io/model_json.hpp"

namespace rloracle {
namespace {

template <class Value>
struct ProbeKey {
  const char* name;
  Value Settings::* member;
  long least = 0;
  long most = 0;
};

constexpr ProbeKey<std::optional<Policy>> probe_policies[] = {
    {"policy", &Settings::policy},
    {"behaviour", &Settings::behaviour},
    {"new_policy", &Settings::new_policy}};
constexpr ProbeKey<std::optional<std::size_t>> probe_counts[] = {
    {"time_limit", &Settings::time_limit, 0, most_learner_steps},
    {"steps", &Settings::steps, 1, most_learner_steps},
    {"n", &Settings::n, 1, most_learner_steps},
    {"rollouts", &Settings::rollouts, 1, most_learner_steps},
    {"group_size", &Settings::group_size, 1, most_group_size}};
constexpr ProbeKey<std::optional<Rational>> probe_shares[] = {{"step_size", &Settings::step_size},
                                                              {"lambda", &Settings::lambda},
                                                              {"epsilon", &Settings::epsilon},
                                                              {"clip", &Settings::clip},
                                                              {"entropy", &Settings::entropy}};
constexpr ProbeKey<std::vector<Rational>> probe_action_tables[] = {
    {"action_values", &Settings::action_values},
    {"second_action_values", &Settings::second_action_values}};

}  // namespace

Settings probe_from_json(const JsonValue& json, const Mdp& mdp) {
  json.allow_only({"policy", "behaviour", "time_limit", "steps", "n", "group_size", "step_size",
                   "lambda", "epsilon", "values", "action_values", "second_action_values",
                   "tolerance", "rollouts", "new_policy", "clip", "entropy"});
  Settings probe;
  for (const auto& key : probe_policies) {
    if (const auto given = json.find(key.name))
      probe.*key.member = strict_policy_from_json(*given, mdp);
  }
  for (const auto& key : probe_counts) {
    if (const auto given = json.find(key.name))
      probe.*key.member = given->count(key.least, key.most);
  }
  for (const auto& key : probe_shares) {
    const std::optional<JsonValue> given = json.find(key.name);
    if (!given) continue;
    if (given->rational() < 0 || given->rational() > 1) given->fail("it must be from 0 to 1");
    probe.*key.member = given->rational();
  }
  if (probe.step_size == 0) json.at("step_size").fail("it must be above 0");
  if (probe.clip == 0) json.at("clip").fail("it must be above 0");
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
      if (tolerance.rational() <= 0) tolerance.fail("it must be above 0");
      probe.tolerance.emplace(estimator, tolerance.rational());
    }
  }
  return probe;
}

void write_json(JsonWriter& json, const Mdp& mdp, const Settings& probe) {
  json.begin_object();
  for (const auto& key : probe_policies) {
    if (const auto& policy = probe.*key.member) write_json(json.key(key.name), mdp, *policy);
  }
  for (const auto& key : probe_counts) {
    if (const auto& count = probe.*key.member) json.member(key.name, *count);
  }
  for (const auto& key : probe_shares) {
    if (const auto& share = probe.*key.member) json.member(key.name, *share);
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
