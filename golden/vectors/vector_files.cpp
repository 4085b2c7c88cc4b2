#include "rloracle/vectors/vector_files.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/labels.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/findings/findings.hpp"
#include "rloracle/io/json_value.hpp"

namespace rloracle::vectors {
namespace {

void write_nested(JsonWriter& json, std::span<const std::size_t> shape,
                  std::span<const double> values, const std::function<void(double)>& write) {
  if (shape.empty()) return write(values[0]);
  const std::size_t stride = values.size() / shape[0];
  json.begin_array(JsonWriter::one_line);
  for (std::size_t i = 0; i < shape[0]; ++i) {
    write_nested(json, shape.subspan(1), values.subspan(i * stride, stride), write);
  }
  json.end_array();
}

void write_axes(JsonWriter& json, std::string_view axes) {
  json.key("axes").begin_array();
  for (const char axis : axes) json.value(axis_name(axis));
  json.end_array();
}

void write_settings(JsonWriter& json, const VectorSet& set) {
  json.key("settings").begin_object(JsonWriter::one_line);
  json.member("version", set.version).member("rule", set.rule->name);
  json.member("seed", set.options.seed).member("size", set.options.size);
  json.member("integers", set.options.integers).key("conventions").array(set.options.conventions);
  json.key("fixed").begin_object();
  for (const auto& [name, value] : set.options.fixed) json.member(name, value);
  json.end_object().end_object();
}

void write_vector(JsonWriter& json, const VectorSet& set, const TestVector& vector) {
  constexpr std::array storage_names = {"float64", "float32", "integer_rewards"};
  json.begin_object(JsonWriter::one_line).member("id", vector.id);
  json.member("storage", storage_names.at(static_cast<std::size_t>(vector.storage)));
  json.member("exact", std::ranges::all_of(vector.expected, &Expected::exact));
  json.key("exposes").array(fault_names(exposed_faults(set, vector)));
  json.key("inputs").begin_object();
  for (const Input& input : set.rule->inputs) {
    write_input(json.key(input.name), input, vector.inputs.find(input.name)->second,
                vector.storage);
  }
  json.end_object().key("expected").begin_object();
  for (std::size_t k = 0; k < vector.expected.size(); ++k) {
    const Array& array = vector.expected[k].array;
    write_nested(json.key(set.rule->outputs[k].name), array.shape, array.values,
                 [&](double x) { json.value(x); });
  }
  json.end_object().key("bounds").begin_object();
  for (std::size_t k = 0; k < vector.expected.size(); ++k) {
    const Expected& expected = vector.expected[k];
    // Two digits, and never below the bound.
    write_nested(json.key(set.rule->outputs[k].name), expected.array.shape, expected.bounds,
                 [&](double x) {
                   std::string text = std::isfinite(x) ? fmt::format("{:.2g}", 1.06 * x) : "null";
                   if (const auto at = text.find("e+0"); at != std::string::npos)
                     text.erase(at + 1, 2);
                   json.literal(text);
                 });
  }
  json.end_object().end_object();
}

/// Gives a refusal of `read` the place of the value.
template <class Read>
auto located(const JsonValue& value, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    value.fail(error.what());
  }
}

SetOptions read_settings(const JsonValue& settings) {
  settings.allow_only({"version", "rule", "seed", "size", "integers", "conventions", "fixed"});
  const Rational version = settings.at("version").rational();
  if (version < 1 || version > latest_version) {
    settings.at("version").fail("these results are for another version; write the vectors again");
  }
  SetOptions options{.seed = static_cast<std::uint32_t>(settings.at("seed").count(0, UINT32_MAX)),
                     .size = static_cast<std::size_t>(settings.at("size").count(1, max_size)),
                     .integers = settings.at("integers").boolean(),
                     .version = settings.at("version").count(1, latest_version)};
  for (const JsonValue& name : settings.at("conventions").items()) {
    options.conventions.emplace_back(name.string());
  }
  for (const auto& [name, value] : settings.at("fixed").members()) {
    options.fixed.emplace(name, value.nearest_double());
  }
  return options;
}

void read_entries(const JsonValue& value, std::size_t depth, Array& array) {
  if (value.is_array() != (depth < array.shape.size()) ||
      (value.is_array() && value.size() != array.shape[depth])) {
    value.fail("the lists of one result differ in length or depth");
  }
  if (value.is_array()) {
    for (const JsonValue& item : value.items()) read_entries(item, depth + 1, array);
  } else if (value.is_null()) {
    array.values.push_back(std::numeric_limits<double>::quiet_NaN());
  } else {
    array.values.push_back(value.is_number() ? value.nearest_double()
                                             : to_double(value.rational()));
  }
}

/// Nested lists, or one flat list in row-major order.
Array read_array(const JsonValue& value, const Array& wanted) {
  Array array;
  for (JsonValue level = value; level.is_array(); level = level[0]) {
    array.shape.push_back(level.size());
    if (level.size() == 0) break;
  }
  read_entries(value, 0, array);
  if (array.shape.size() == 1 && array.values.size() == wanted.values.size()) {
    array.shape = wanted.shape;
  }
  return array;
}

Answer read_answer(const JsonValue& value, const Rule& rule, const TestVector& vector,
                   const std::vector<std::size_t>& outputs) {
  if (value.is_object() && value.find("error")) {
    return {.error = std::string(value.at("error").string())};
  }
  Answer answer;
  for (const std::size_t k : outputs) {
    const bool bare = outputs.size() == 1 && !value.is_object();
    answer.outputs.push_back(
        read_array(bare ? value : value.at(rule.outputs[k].name), vector.expected[k].array));
  }
  return answer;
}

}  // namespace

std::string_view type_name(const Input& input, Storage storage) {
  const Kind kind = input.kind;
  if (kind == Kind::terminated || kind == Kind::truncated || kind == Kind::mask) return "bool";
  const bool whole = kind == Kind::action || kind == Kind::count || kind == Kind::player ||
                     kind == Kind::visits ||
                     (kind == Kind::reward && storage == Storage::integer_rewards);
  return whole ? "int" : "float";
}

void write_input(JsonWriter& json, const Input& input, const Array& array, Storage storage) {
  const std::string_view type = type_name(input, storage);
  write_nested(json, array.shape, array.values, [&](double x) {
    type == "bool"  ? json.value(x != 0)
    : type == "int" ? json.value(static_cast<long>(x))
                    : json.value(x);
  });
}

void write_rule(JsonWriter& json, const Rule& rule) {
  json.member("rule", rule.name).member("definition", rule.definition);
  json.key("inputs").begin_object();
  for (const Input& input : rule.inputs) {
    json.key(input.name).begin_object(JsonWriter::one_line);
    write_axes(json.member("type", type_name(input, Storage::float64)), input.axes);
    json.member("needed", !input.unused).end_object();
  }
  json.end_object().key("outputs").begin_object();
  for (const Output& output : rule.outputs) {
    write_axes(json.key(output.name).begin_object(JsonWriter::one_line), output.axes);
    json.end_object();
  }
  json.end_object().key("faults").begin_object();
  std::vector<Forms> faults = rule.faults;
  if (rule.has(Kind::reward)) faults.emplace_back(fault::integer_rewards);
  for (Forms& forms : faults) {
    const Fault& fault = *forms.fault;
    json.key(fault.name).begin_object(JsonWriter::one_line).member("convention", fault.convention);
    std::erase(forms.labels, "");
    if (fault.convention) json.key("forms").array(forms.labels);
    json.member("remedy", fault.remedy).end_object();
  }
  json.end_object();
}

void write_vectors(Sink& sink, std::span<const VectorSet> sets) {
  JsonWriter json(sink);
  json.begin_object().member("format", "rloracle-vectors").key("sets").begin_array();
  for (const VectorSet& set : sets) {
    write_settings(json.begin_object(), set);
    write_rule(json, *set.rule);
    json.key("vectors").begin_array();
    for (const TestVector& vector : set.vectors) write_vector(json, set, vector);
    json.end_array().end_object();
  }
  json.end_array().end_object();
}

FunctionReport judge_results(const std::string& path, const std::vector<std::string>& conventions) {
  const JsonValue file = JsonValue::read(path);
  if (file.is_object() && file.find("sets")) {
    file.fail("this file holds vectors; give one with settings, precision and results");
  }
  file.allow_only({"$schema", "settings", "precision", "outputs", "results"});
  const JsonValue settings = file.at("settings");
  CheckOptions options{read_settings(settings)};
  for (const std::string& name : conventions) {
    if (std::ranges::count(options.set.conventions, name) == 0) {
      options.set.conventions.push_back(name);
    }
  }
  const std::string_view rule = settings.at("rule").string();
  const VectorSet set = located(settings, [&] { return make_vectors(rule, options.set); });
  const std::string_view precision = file.at("precision").string();
  options.precision = located(file.at("precision"), [&] { return precision_named(precision); });
  if (const auto names = file.find("outputs")) {
    for (const JsonValue& name : names->items()) options.outputs.emplace_back(name.string());
  }
  const auto outputs = located(file, [&] { return chosen_outputs(*set.rule, options); });

  const JsonValue results = file.at("results");
  const NumberAllowance allowance;
  std::vector<std::string> ids;
  std::vector<Answer> answers;
  for (const TestVector& vector : set.vectors) {
    ids.push_back(vector.id);
    answers.push_back(read_answer(results.at(vector.id), *set.rule, vector, outputs));
  }
  results.allow_only(ids);
  return judge_answers(set, answers, options);
}

}  // namespace rloracle::vectors
