#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/cases/catalogue.hpp"
#include "rloracle/cli/commands.hpp"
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
  sink.write(fmt::format("{:<16} {:>6} {:>7}  description\n", "case", "states", "actions"));
  for (const std::string& name : case_names()) {
    const Model model = load_case(name);
    sink.write(fmt::format("{:<16} {:>6} {:>7}  {}\n", name, model.mdp.state_count(),
                           model.mdp.actions().size(), model.description));
  }
}

void list_cases_as_json(Sink& sink) {
  JsonWriter json(sink);
  json.begin_object().key("cases").begin_array();
  for (const std::string& name : case_names()) {
    const Model model = load_case(name);
    json.begin_object().member("name", name).member("description", model.description);
    json.member("source", model.source).member("states", model.mdp.state_count());
    json.member("actions", model.mdp.actions().size());
    json.key("policies").array(policy_names_of(model));
    json.key("parameters").begin_object(JsonWriter::one_line);
    for (const CaseParameter& parameter : case_parameters(name)) {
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

void show_case(Sink& sink, const Model& model, const std::vector<CaseParameter>& parameters) {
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
  if (model.discount) line("discount", to_text(*model.discount));
  if (model.start)
    line("start", some(mdp.states(), [&](Index i) { return (*model.start)[i] != 0; }));
  line("policies", fmt::format("{}", fmt::join(policy_names_of(model), ", ")));
  for (const CaseParameter& parameter : parameters) {
    line("parameter",
         fmt::format("{}, from {} to {} (default {})", parameter.name, to_text(parameter.least),
                     to_text(parameter.most), to_text(parameter.usual)));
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

Status run_cases(const Arguments& arguments) {
  const std::string format = export_format(arguments);
  const std::optional<std::string> name = arguments.text("CASE");
  OutputFile output(arguments.text("--out").value_or("-"));
  if (!name) {
    format.empty() ? list_cases(output) : list_cases_as_json(output);
  } else if (format.empty()) {
    show_case(output, load_case(*name), case_parameters(*name));
  } else if (format == "csv") {
    write_csv(output, load_case(*name).mdp);
  } else {
    JsonWriter json(output);
    write_json(json, load_case(*name));
  }
  output.commit();
  return Status::success;
}

}  // namespace

Command cases_command() {
  return {"cases",
          "List the built-in models, or show or export one",
          {{"CASE", "Such as six-cell or random-walk:states=19"},
           {"--export", "csv for the table of outcomes, or json for the whole model"},
           {"--out", "Write to this file"}},
          run_cases};
}

}  // namespace rloracle::cli
