#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/labels.hpp"
#include "rloracle/findings/findings.hpp"
#include "rloracle/vectors/vector_files.hpp"

namespace rloracle::vectors {
namespace {

constexpr std::size_t most_entries_shown = 48;

std::string input_text(const Input& input, const TestVector& vector) {
  const Array& array = vector.inputs.find(input.name)->second;
  if (array.values.size() > most_entries_shown) {
    return fmt::format("an array of the shape [{}]", fmt::join(array.shape, ", "));
  }
  Sink sink;
  JsonWriter json(sink);
  write_input(json, input, array, vector.storage);
  return sink.text().substr(0, sink.text().find('\n'));
}

std::string miss_text(const Rule& rule, const Miss& miss) {
  std::string text = finding_text(
      "input", fmt::format("from vector {}{}", miss.vector.id,
                           miss.vector.storage == Storage::float32 ? ", in float32 arrays" : ""));
  for (const Input& input : rule.inputs) {
    text += finding_text("", fmt::format("{} = {}", input.name, input_text(input, miss.vector)));
  }
  if (miss.problem == Miss::exception)
    return text + finding_text("raised", printable(miss.message));
  if (miss.problem == Miss::shape) {
    const std::string subject = miss.output.empty() ? "" : fmt::format("{}: ", miss.output);
    return text + finding_text("wrong shape", subject + miss.message);
  }
  const std::string place =
      miss.position.empty() ? "" : fmt::format("[{}]", fmt::join(miss.position, ", "));
  return text + finding_text("position", fmt::format("{}{}", miss.output, place)) +
         finding_text("got", fmt::format("{}", miss.got)) +
         finding_text("wanted", fmt::format("{}, within {:.2g}", miss.wanted, miss.bound));
}

void write_miss(JsonWriter& json, const Rule& rule, const Miss& miss) {
  constexpr std::array problems = {"value", "not_finite", "shape", "exception"};
  json.begin_object().member("problem", problems.at(miss.problem)).member("vector", miss.vector.id);
  json.key("inputs").begin_object();
  for (const Input& input : rule.inputs) {
    write_input(json.key(input.name), input, miss.vector.inputs.find(input.name)->second,
                miss.vector.storage);
  }
  json.end_object();
  if (!miss.output.empty()) json.member("output", miss.output);
  if (miss.problem == Miss::shape || miss.problem == Miss::exception) {
    json.member("message", miss.message);
  } else {
    json.key("position").array(miss.position).member("got", miss.got);
    json.member("wanted", miss.wanted).member("bound", miss.bound);
  }
  json.end_object();
}

}  // namespace

std::string FunctionReport::text() const {
  std::string text = fmt::format("{}: {}, {} of {} vectors within the rounding bounds of {}\n",
                                 verdict_word(verdict), rule->name, vectors - failed, vectors,
                                 precision_name(precision));
  if (!conventions.empty()) {
    text += finding_text("declared", fmt::format("{}", fmt::join(conventions, ", ")));
  }
  if (!unchecked_outputs.empty()) {
    text += finding_text("not checked", fmt::format("{}", fmt::join(unchecked_outputs, ", ")));
  }
  if (!miss) return text;
  text += miss_text(*rule, *miss);
  for (const Departure& departure : explanation) {
    const Fault& fault = *departure.fault;
    text += fault.convention
                ? finding_text("convention", departure.name() + "; declare it if it is meant")
                : finding_text("cause", departure.name());
    text += finding_text("remedy", fault.remedy);
  }
  if (!explanation.empty()) return text;
  if (within_float32) {
    return text + finding_text("precision",
                               "every result is within the bounds of float32; state that "
                               "precision if any step uses it");
  }
  const bool has_values = miss->problem == Miss::value || miss->problem == Miss::not_finite;
  return has_values ? text + finding_text("cause", "no known fault gives these results") : text;
}

void FunctionReport::write_json(Sink& sink) const {
  JsonWriter json(sink);
  json.begin_object().member("verdict", verdict_name(verdict)).key("cause");
  cause().empty() ? json.null() : json.value(cause());
  json.member("rule", rule->name).member("precision", precision_name(precision));
  json.member("vectors", vectors).member("failed", failed);
  if (!miss) json.member("largest_share_of_bound", largest_share);
  json.key("conventions").array(conventions).key("unchecked_outputs").array(unchecked_outputs);
  json.key("explanation").begin_array();
  for (const Departure& departure : explanation) {
    json.begin_object(JsonWriter::one_line).member("name", departure.name());
    json.member("convention", departure.fault->convention);
    json.member("remedy", departure.fault->remedy).end_object();
  }
  json.end_array().key("failure");
  if (miss) {
    write_miss(json, *rule, *miss);
  } else {
    json.null();
  }
  json.end_object();
}

}  // namespace rloracle::vectors
