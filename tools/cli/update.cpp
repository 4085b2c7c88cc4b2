#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/claims/single_update.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/cli/text_table.hpp"
#include "rloracle/cli/value_text.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/json_writer.hpp"

namespace rloracle::cli {
namespace {

std::vector<Parameter> update_inputs() {
  return {{"--value", "V(s) or Q(s, a) before the update"},
          {"--reward", "The step's reward"},
          {"--gamma", "The discount, from 0 to 1"},
          {"--next-value", "V(s'); for q-learning, a comma list of Q(s', ·) or its maximum"},
          {"--terminated", "The step ends the episode", Parameter::flag},
          {"--step-size", "The step size α"},
          {"--probabilities", "The policy in this state, as a comma list"},
          {"--taken", "Which action was taken, counting from 1"},
          {"--return", "The return G"},
          {"--baseline", "The baseline b"},
          {"--error", "The TD error δ, in place of the critic's numbers"},
          {"--time", "The step t within the episode, which weighs the change by γ^t"}};
}

/// Each quantity is an object with `float` and `exact`: lists, where it goes by action.
void write_update_json(Sink& sink, const std::vector<UpdateLine>& lines) {
  JsonWriter json(sink);
  json.begin_object();
  for (auto line = lines.begin(); line != lines.end();) {
    const UpdateLine& first = *line;
    std::vector<double> floats;
    std::vector<Rational> fractions;
    for (; line != lines.end() && line->quantity == first.quantity; ++line) {
      floats.push_back(to_double(line->value));
      fractions.push_back(line->value);
    }
    json.key(first.quantity).begin_object(JsonWriter::one_line);
    if (first.action.empty()) {
      json.member("float", floats[0]).member("exact", fractions[0]);
    } else {
      json.key("float").array(floats).key("exact").array(fractions);
    }
    json.end_object();
  }
  json.end_object();
}

void write_update_text(Sink& sink, const std::vector<UpdateLine>& lines) {
  std::vector<std::string> names = {"quantity"};
  std::vector<std::string> formulas = {"formula"};
  std::vector<std::string> values = {"value"};
  for (const UpdateLine& line : lines) {
    names.push_back(line.quantity + (line.action.empty() ? "" : " " + line.action));
    formulas.push_back(line.formula);
    const std::string text = readable(line.value);
    values.push_back(text.starts_with("≈") ? to_text(line.value) + " " + text : text);
  }
  TextTable table;
  table.add_column(std::move(names), TextTable::left);
  table.add_column(std::move(formulas), TextTable::left);
  table.add_column(std::move(values), TextTable::right);
  table.write(sink);
}

}  // namespace

Report update_report(const Arguments& arguments) {
  const NumberAllowance allowance;
  NamedInputs inputs("--");
  for (const Parameter& parameter : update_inputs()) {
    if (!arguments.has(parameter.name)) continue;
    inputs.set(parameter.name.substr(2),
               parameter.kind == Parameter::flag ? "true" : *arguments.text(parameter.name));
  }
  const std::vector<UpdateLine> lines = work_update(*arguments.text("RULE"), std::move(inputs));
  return {Status::success, [=](Sink& sink) { write_update_text(sink, lines); },
          [=](Sink& sink) { write_update_json(sink, lines); }};
}

Command update_command() {
  std::vector<Parameter> parameters = update_inputs();
  parameters.push_back(
      {"RULE", fmt::format("One of {}", fmt::join(update_rules, ", ")), Parameter::required});
  return {
      "update", "Work one learning update exactly, with your own numbers", parameters,
      [](const Arguments& arguments) { return print_report(update_report(arguments), arguments); }};
}

}  // namespace rloracle::cli
