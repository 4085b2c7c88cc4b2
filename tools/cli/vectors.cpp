#include <filesystem>

#include <fmt/ranges.h>

#include "rloracle/cli/check_reports.hpp"
#include "rloracle/cli/commands.hpp"
#include "rloracle/cli/results.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/vectors/vector_files.hpp"

namespace rloracle::cli {
namespace {

vectors::SetOptions vector_options(const Arguments& arguments) {
  vectors::SetOptions options{
      .seed = static_cast<std::uint32_t>(arguments.count("--seed", 0, UINT32_MAX).value_or(0)),
      .size = static_cast<std::size_t>(
          arguments.count("--size", 1, vectors::max_size).value_or(vectors::standard_size)),
      .conventions = arguments.texts("--convention"),
      .integers = !arguments.has("--no-integers")};
  for (const std::string& setting : arguments.texts("--fixed")) {
    const std::size_t equals = setting.find('=');
    const std::string text = equals == std::string::npos ? "" : setting.substr(equals + 1);
    const auto value = try_parse_number(text == "true" ? "1" : text == "false" ? "0" : text);
    if (!value) {
      throw InputError(fmt::format("--fixed: {} is not NAME=VALUE, as in lam=1 or truncated=false",
                                   quoted_text(setting)));
    }
    options.fixed[setting.substr(0, equals)] = to_double(*value);
  }
  return options;
}

void write_rule_text(Sink& sink, const vectors::Rule& rule) {
  const auto with_axes = [](const auto& items) {
    std::vector<std::string> texts;
    for (const auto& item : items) {
      texts.push_back(std::string(item.name) +
                      (item.axes.empty() ? "" : " " + vectors::axes_text(item.axes)));
    }
    return fmt::format("{}", fmt::join(texts, ", "));
  };
  sink.write(fmt::format("{}: {}\n", rule.name, rule.definition));
  sink.write(finding_text("arguments", with_axes(rule.inputs)));
  sink.write(finding_text("results", with_axes(rule.outputs)));
  std::vector<const Fault*> faults;
  std::vector<std::string> conventions;
  for (const vectors::Departure& departure : vectors::departures_of(rule)) {
    if (departure.fault->convention) {
      conventions.push_back(departure.name());
    } else if (departure.form == 1) {
      faults.push_back(departure.fault);
    }
  }
  sink.write(faults_text("faults", faults));
  if (conventions.empty()) return;
  sink.write(finding_text("conventions", fmt::format("{}", fmt::join(conventions, ", "))));
}

Report rule_list(const std::vector<const vectors::Rule*>& rules) {
  return {Status::success,
          [=](Sink& sink) {
            for (const vectors::Rule* rule : rules) write_rule_text(sink, *rule);
          },
          [=](Sink& sink) {
            JsonWriter json(sink);
            json.begin_object().key("rules").begin_array();
            for (const vectors::Rule* rule : rules) {
              vectors::write_rule(json.begin_object(), *rule);
              json.end_object();
            }
            json.end_array().end_object();
          }};
}

Status check_results_file(const Arguments& arguments) {
  for (const char* name :
       {"RULE", "--list", "--out", "--seed", "--size", "--fixed", "--no-integers"}) {
    if (!arguments.has(name)) continue;
    throw InputError(fmt::format("--check reads its settings from the file; leave out {}", name));
  }
  const vectors::FunctionReport report =
      vectors::judge_results(*arguments.text("--check"), arguments.texts("--convention"));
  return print_report({status_of(report.verdict), [&](Sink& sink) { sink.write(report.text()); },
                       [&](Sink& sink) { report.write_json(sink); }},
                      arguments);
}

Status run_vectors(const Arguments& arguments) {
  if (arguments.has("--check")) return check_results_file(arguments);
  std::vector<const vectors::Rule*> rules;
  for (const std::string& name : arguments.texts("RULE"))
    rules.push_back(&vectors::rule_named(name));
  if (rules.empty()) {
    for (const vectors::Rule& rule : vectors::all_rules()) rules.push_back(&rule);
  }
  if (arguments.has("--list")) return print_report(rule_list(rules), arguments);

  const vectors::SetOptions options = vector_options(arguments);
  std::vector<vectors::VectorSet> sets;
  for (const vectors::Rule* rule : rules)
    sets.push_back(vectors::make_vectors(rule->name, options));
  const auto write = [](const std::string& path, std::span<const vectors::VectorSet> part) {
    OutputFile file(path);
    vectors::write_vectors(file, part);
    file.commit();
  };
  const auto folder = arguments.text("--out");
  if (!folder) {
    write("-", sets);
    return Status::success;
  }
  std::filesystem::create_directories(*folder);
  std::vector<std::string> paths;
  for (const vectors::VectorSet& set : sets) {
    paths.push_back(std::filesystem::path(*folder) / fmt::format("{}.json", set.rule->name));
    write(paths.back(), {&set, 1});
  }
  return print_report(
      {Status::success,
       [&](Sink& sink) { sink.write(fmt::format("{}\n", fmt::join(paths, "\n"))); },
       [&](Sink& sink) { JsonWriter(sink).begin_object().key("files").array(paths).end_object(); }},
      arguments);
}

}  // namespace

Command vectors_command() {
  return {
      "vectors",
      "Write test vectors for returns, targets and losses, or judge results for them",
      {{"RULE", "The rules, such as gae (default: all)", Parameter::repeated},
       {"--list", "Describe the rules instead", Parameter::flag},
       {"--out", "A folder to hold a file for each rule (default: standard output)"},
       {"--seed", "Draws other numbers (default: 0)"},
       {"--size", fmt::format("The longest window (default: {})", vectors::standard_size)},
       {"--convention", "A convention that the code follows", Parameter::repeated},
       {"--fixed", "A parameter or flag that the code cannot vary, as lam=1", Parameter::repeated},
       {"--no-integers", "Leave out the vector whose rewards are integers", Parameter::flag},
       {"--check", "A results file to judge"}},
      run_vectors};
}

}  // namespace rloracle::cli
