#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle::cli {
namespace {

std::vector<std::string> policy_names_of(const Model& model) {
  std::vector<std::string> names = {"uniform", "optimal"};
  for (const auto& entry : model.policies) names.push_back(entry.first);
  return names;
}

void list_cases(Sink& sink) {
  constexpr std::string_view row = "{:<17} {:>6} {:>7}  {}\n";
  sink.write(fmt::format(row, "case", "states", "actions", "description"));
  for (const CaseSummary& entry : case_summaries()) {
    sink.write(fmt::format(row, entry.name, entry.states, entry.actions, entry.description));
  }
}

void list_cases_as_json(Sink& sink) {
  JsonWriter json(sink);
  json.begin_object().key("cases").begin_array();
  for (const CaseSummary& entry : case_summaries()) {
    json.begin_object().member("name", entry.name).member("description", entry.description);
    json.member("source", entry.source).member("states", entry.states);
    json.member("actions", entry.actions);
    json.key("variants").array(entry.variants);
    json.key("parameters").begin_object(JsonWriter::one_line);
    for (const CaseParameter& parameter : entry.parameters) {
      json.member(parameter.name, parameter.usual);
    }
    json.end_object().end_object();
  }
  json.end_array().end_object();
}

void draw_layout(Sink& sink, const Model& model) {
  constexpr std::size_t widest_grid = 25;
  if (model.grid.empty() || model.grid[0].size() > widest_grid) return;
  std::size_t width = 1;
  for (const std::string& name : model.mdp.states().names()) width = std::max(width, name.size());
  sink.put('\n');
  for (const auto& row : model.grid) {
    for (const auto& cell : row) {
      sink.write(fmt::format("  {:>{}}", cell ? printable(model.mdp.states()[*cell]) : "#", width));
    }
    sink.put('\n');
  }
}

void show_case(Sink& sink, const Model& model, const CaseSummary& summary) {
  const auto line = [&](std::string_view what, const std::string& text) {
    if (!text.empty()) sink.write(fmt::format("{:<12} {}\n", what, printable(text)));
  };
  const auto some = [](const Labels& labels, auto&& chosen) {
    std::vector<Index> indices;
    for (Index i = 0; i < labels.size(); ++i) {
      if (chosen(i)) indices.push_back(i);
    }
    return name_some(labels, indices);
  };
  const Mdp& mdp = model.mdp;
  line("case", model.name);
  line("description", model.description);
  line("source", model.source);
  line("size", fmt::format("{} states, {} state-action pairs, {} outcomes", mdp.state_count(),
                           mdp.pair_count(), mdp.outcome_count()));
  line("actions", some(mdp.actions(), [](Index) { return true; }));
  line("discount", model.discount ? to_text(*model.discount) : "none: average reward");
  if (model.start)
    line("start", some(mdp.states(), [&](Index i) { return (*model.start)[i] != 0; }));
  line("policies", fmt::format("{}", fmt::join(policy_names_of(model), ", ")));
  if (summary.takes_map) line("parameter", "map, a file or rows such as S.#/..G");
  for (const CaseParameter& parameter : summary.parameters) {
    const std::string range =
        parameter.words.empty()
            ? fmt::format("from {} to {}", to_text(parameter.least), to_text(parameter.most))
            : fmt::format("one of {}", fmt::join(parameter.words, ", "));
    line("parameter", fmt::format("{}, {} (default {})", parameter.name, range,
                                  parameter.text(parameter.usual)));
  }
  draw_layout(sink, model);
}

/// "csv", "json", or nothing for text that people read.
std::string export_format(const Arguments& arguments) {
  std::string format = folded(arguments.text("--export").value_or(arguments.json() ? "json" : ""));
  if (arguments.has("--export") && format != "csv" && format != "json") {
    throw InputError(fmt::format("--export takes csv or json, not {}", quoted_text(format)));
  }
  if (format == "csv" && arguments.json())
    throw InputError("give --export csv or --json, not both");
  if (arguments.has("--export") && !arguments.has("CASE")) {
    throw InputError("name the case to export, as in: rloracle cases six-cell --export csv");
  }
  const std::string out = folded(arguments.text("--out").value_or(""));
  if (format.empty() && arguments.has("CASE") && out.ends_with(".csv")) return "csv";
  return format.empty() && out.ends_with(".json") ? "json" : format;
}

/// A huge model's formulas would fill gigabytes, so they are rounded unasked.
Model model_to_export(const Arguments& arguments) {
  constexpr std::size_t most_outcomes_with_formulas = 100'000;
  constexpr long usual_digits = 20;
  constexpr long most_digits = 100;
  const std::optional<long> asked = arguments.count("--digits", 1, most_digits);
  Model model = load_case(arguments.text("CASE").value());
  if (model.mdp.is_exact()) return model;
  if (!asked && model.mdp.outcome_count() <= most_outcomes_with_formulas) return model;
  const long digits = asked.value_or(usual_digits);
  model.mdp = model.mdp.rounded(digits * 10 / 3 + 1);
  Notices notices = {
      fmt::format("each formula is written as a fraction within a relative 1e-{}", digits)};
  print_notices(notices);
  return model;
}

Status run_cases(const Arguments& arguments) {
  const std::string format = export_format(arguments);
  const std::optional<std::string> name = arguments.text("CASE");
  if (arguments.has("--digits") && (!name || format.empty())) {
    throw InputError(
        "--digits is for an export, as in: rloracle cases growth --export csv --digits 20");
  }
  OutputFile output(arguments.text("--out").value_or("-"));
  if (!name) {
    format.empty() ? list_cases(output) : list_cases_as_json(output);
  } else if (format.empty()) {
    show_case(output, load_case(*name), case_summary(*name));
  } else if (format == "csv") {
    write_csv(output, model_to_export(arguments).mdp);
  } else {
    JsonWriter json(output);
    write_json(json, model_to_export(arguments));
  }
  output.commit();
  return Status::success;
}

}  // namespace

Report cases_report() { return {Status::success, list_cases, list_cases_as_json}; }

Command cases_command() {
  return {"cases",
          "List the built-in models, or show or export one",
          {{"CASE", "Such as six-cell or random-walk:states=19"},
           {"--export", "csv for the table of outcomes, or json for the whole model"},
           {"--digits", "Export irrational numbers as fractions with this many right digits"},
           {"--out", "Write to this file"}},
          run_cases};
}

}  // namespace rloracle::cli
