#include "rloracle/format/golden.hpp"

#include <limits>

#include <fmt/format.h>

#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/offered.hpp"
#include "rloracle/format/layout.hpp"
#include "rloracle/format/stated_values.hpp"
#include "rloracle/format/stored_model.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle {
namespace {

std::vector<std::string> strings_of(const std::vector<JsonValue>& items) {
  std::vector<std::string> strings;
  strings.reserve(items.size());
  for (const JsonValue& item : items) strings.emplace_back(item.string());
  return strings;
}

void require_known_format(const JsonValue& root) {
  const std::optional<JsonValue> format = root.find("format");
  if (format && format->string() == "rloracle-method") {
    root.fail(
        "this is a method's data, which holds no proof; to confirm it, write it again with the "
        "command named under \"method\", and compare");
  }
  if (format && format->string() == "rloracle-vectors") {
    root.fail(
        "these are test vectors, which hold no proof; `rloracle vectors --check` judges your "
        "results for them");
  }
  if (!format || format->string() != golden_format_name) {
    root.fail("this is not a golden file; `rloracle golden` writes one");
  }
  const JsonValue version = root.at("version");
  if (!version.is_number() || version.text().find_first_not_of("0123456789") != std::string::npos) {
    version.fail("expected a plain whole number, such as 1");
  }
  if (version.text() != std::to_string(golden_version)) {
    version.fail(fmt::format("this release reads version {}; a later version needs a later release",
                             golden_version));
  }
}

Question read_question(const JsonValue& json, const Mdp& mdp) {
  json.allow_only({"discount", "policy", "start", "horizon", "criterion"});
  Question question;
  question.quantities.clear();
  question.discount = json.at("discount").rational();
  if (question.discount < 0 || question.discount > 1) {
    json.at("discount").fail("it must be from 0 to 1");
  }
  if (const auto criterion = json.find("criterion")) {
    question.average = true;
    if (criterion->string() != "average" || question.discount != 1) {
      criterion->fail(R"(it must be "average", with a discount of 1)");
    }
  }
  const JsonValue policy = json.at("policy");
  if (!policy.is_string()) {
    question.policy = strict_policy_from_json(policy, mdp);
  } else if (policy.string() == "uniform") {
    question.policy = Policy::uniform(mdp);
  } else if (policy.string() != "optimal") {
    policy.fail(R"(it must be "uniform", "optimal" or a table of probabilities)");
  }
  if (const auto start = json.find("start")) question.start = strict_start_from_json(*start, mdp);
  if (const auto horizon = json.find("horizon")) {
    question.horizon = horizon->count(1, std::numeric_limits<long>::max());
  }
  return question;
}

void read_quantities(const JsonValue& root, Golden& golden) {
  Question& question = golden.question;
  for (const QuantityInfo& kind : quantities) {
    const std::optional<JsonValue> json = root.find(kind.name);
    if (!json) continue;
    if (kind.needs_start && !question.start) json->fail("it needs question.start");
    if (const auto reason = why_not_offered(question, kind.quantity)) json->fail(*reason);
    question.quantities.insert(kind.quantity);
    golden.values[kind.quantity] =
        read_stated_values(*json, golden.model.mdp, kind.shape, question.exact);
  }
  if (golden.values.empty()) root.fail("the file states no quantity");
}

StatedControl read_control(const JsonValue& root, const Mdp& mdp) {
  StatedControl control;
  for (const JsonValue& labels : root.at("optimal_actions").items(mdp.state_count())) {
    control.optimal_actions.push_back(strings_of(labels.items()));
  }
  for (const JsonValue& label : root.at("policy").items(mdp.state_count())) {
    control.policy.emplace_back();
    if (!label.is_null()) control.policy.back() = label.string();
  }
  control.loss_bound = root.at("loss_bound").rational();
  return control;
}

Rational short_number(const JsonValue& json) {
  Rational x = json.rational();
  if (bit_length(numerator(x)) + bit_length(denominator(x)) > max_moment_number_bits)
    json.fail("it is too long");
  return x;
}

StatedMoments read_moments(const JsonValue& json, const Mdp& mdp, const StoredEstimatorInfo& kind) {
  StatedMoments moments;
  if (kind.estimator == StoredEstimator::td0) {
    json.allow_only({"step_size", "steps", "initial", "digits", "mean", "variance"});
    moments.digits = json.at("digits").count(1, max_stored_td0_digits);
    moments.run = {short_number(json.at("step_size")),
                   static_cast<std::size_t>(json.at("steps").count(0, max_stored_td0_steps)),
                   short_number(json.at("initial"))};
    if (moments.run->step_size < 0 || moments.run->step_size > 1) {
      json.at("step_size").fail("it must be from 0 to 1");
    }
  } else {
    json.allow_only({"mean", "variance"});
  }
  moments.mean = read_stated_values(json.at("mean"), mdp, kind.shape, !moments.digits);
  moments.variance = read_stated_values(json.at("variance"), mdp, kind.shape, !moments.digits);
  return moments;
}

void read_all_moments(const JsonValue& json, Golden& golden) {
  std::vector<std::string> names;
  names.reserve(stored_estimators.size());
  for (const StoredEstimatorInfo& kind : stored_estimators) {
    names.emplace_back(kind.name);
    const std::optional<JsonValue> entry = json.find(kind.name);
    if (!entry) continue;
    if (!may_store(kind.estimator, golden.model.mdp, golden.question)) {
      entry->fail("a file of this model and question does not hold these moments");
    }
    golden.moments[kind.estimator] = read_moments(*entry, golden.model.mdp, kind);
  }
  json.allow_only(names);
}

void read_certificate(const JsonValue& json, Golden& golden) {
  const Index states = golden.model.mdp.state_count();
  json.allow_only({"v", "occupancy", "steps", "ceiling", "visits", "visits_at_squared_discount",
                   "variance", "episode_length", "gain", "bias", "second_bias", "long_run_visits",
                   "return_steps"});
  for (const auto& [name, content] : json.members()) {
    std::vector<StatedNumber>& numbers = golden.certificate[std::string(name)];
    if (!name.starts_with("visits")) {
      numbers = read_number_list(content, states);
      continue;
    }
    for (const JsonValue& row : content.items(states)) {
      for (StatedNumber& x : read_number_list(row, states)) numbers.push_back(std::move(x));
    }
  }
}

}  // namespace

Golden golden_from_json(const JsonValue& root) {
  const NumberAllowance allowance;
  require_known_format(root);
  Golden golden;
  golden.model.mdp = read_stored_model(root.at("model"));
  const Mdp& mdp = golden.model.mdp;
  golden.question = read_question(root.at("question"), mdp);

  std::vector<std::string> keys = {"format", "version", "question", "states",      "actions",
                                   "digits", "moments", "model",    "certificate", "probe"};
  if (const auto probe = root.find("probe")) golden.model.probe = probe_from_json(*probe, mdp);
  for (const QuantityInfo& kind : quantities) keys.emplace_back(kind.name);
  if (!golden.question.policy) keys.insert(keys.end(), {"optimal_actions", "policy", "loss_bound"});
  root.allow_only(keys);

  if (const auto digits = root.find("digits")) {
    golden.question.digits = digits->count(1, max_golden_digits);
  }
  golden.question.exact = !golden.question.digits;
  golden.states = strings_of(root.at("states").items(mdp.state_count()));
  golden.actions = strings_of(root.at("actions").items(mdp.actions().size()));
  read_quantities(root, golden);
  if (!golden.question.policy) golden.control = read_control(root, mdp);
  if (const auto moments = root.find("moments")) read_all_moments(*moments, golden);
  read_certificate(root.at("certificate"), golden);
  return golden;
}

Golden parse_golden(std::string_view text, const std::string& name) {
  return golden_from_json(JsonValue::parse(text, name));
}

Golden read_golden(const std::filesystem::path& path) {
  return golden_from_json(JsonValue::read(path.string()));
}

}  // namespace rloracle
