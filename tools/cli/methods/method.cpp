#include <filesystem>

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "rloracle/cli/check_parameters.hpp"
#include "rloracle/cli/inputs.hpp"
#include "rloracle/cli/methods/methods.hpp"
#include "rloracle/cli/methods/sheet_text.hpp"
#include "rloracle/cli/value_text.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle::cli {
namespace {

constexpr long most_method_digits = 1000;

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [=](char c) { return c == separator; });
  return parts;
}

std::vector<Parameter> all_parameters(const DeepMethod& method) {
  std::vector<Parameter> parameters = method.parameters;
  if (method.judge != nullptr || method.claim != nullptr)
    parameters.push_back({"--check", "Judge the rows in this file"});
  if (method.claim != nullptr) {
    parameters.push_back(
        {"--plan", "Say which columns and how many rows --check needs", Parameter::flag});
    for (const Parameter& term : row_parameters()) parameters.push_back(term);
  }
  if (method.sampler != nullptr) {
    parameters.insert(
        parameters.end(),
        {{"--sample", "Write so many rows of the reference code, to --out or standard output"},
         {"--seed", "The seed of --sample (default: 0)"},
         {"--fault", "Build a known fault into --sample"}});
  }
  parameters.push_back({"--digits", "The proven digits of what is no fraction (default: 30)"});
  parameters.push_back({"--out", "Write the JSON to this file too, as golden data"});
  return parameters;
}

/// With a claim, these mean something only to a verdict or a plan.
const std::vector<std::string> verdict_options = {"--tolerance", "--rounding", "--alpha", "--beta"};

Status run_method(const DeepMethod& method, const Arguments& arguments) {
  if (method.sampler == nullptr || !arguments.has("--sample")) {
    return print_report(method_report(method, arguments, arguments.text("--check")), arguments);
  }
  refuse_options(arguments, {"--check", "--plan", "--digits"}, "--sample");
  refuse_options(arguments, verdict_options, "--sample");
  refuse_overwriting_inputs(arguments, method.parameters);
  const ReferenceRows reference = method.sampler(arguments);
  write_rows(arguments, reference.names, [&](const RowTaker& take) {
    sample_reference(reference, arguments, most_sampled_rows, take);
  });
  return Status::success;
}

}  // namespace

long digits_argument(const Arguments& arguments) {
  return arguments.count("--digits", 1, most_method_digits).value_or(default_digits);
}

std::optional<std::vector<std::vector<Rational>>> matrix_argument(const Arguments& arguments,
                                                                  const std::string& name) {
  if (!arguments.has(name)) return std::nullopt;
  const NumberAllowance allowance;
  std::vector<std::vector<Rational>> rows;
  for (const std::string& line : split_at(*arguments.text(name), ';')) {
    std::vector<Rational>& row = rows.emplace_back();
    for (const std::string& cell : split_at(line, ',')) {
      std::optional<Rational> number = try_parse_number(boost::trim_copy(cell));
      if (!number) {
        throw InputError(fmt::format("{}: {} is not a number; write numbers as in 1,2 or '1,2;3,4'",
                                     name, quoted_text(cell)));
      }
      row.push_back(std::move(*number));
    }
    if (row.size() != rows[0].size()) {
      throw InputError(fmt::format("{}: row {} has {} numbers, and the first has {}", name,
                                   rows.size(), row.size(), rows[0].size()));
    }
  }
  return rows;
}

std::optional<std::vector<Rational>> list_argument(const Arguments& arguments,
                                                   const std::string& name,
                                                   std::optional<std::size_t> size) {
  const auto rows = matrix_argument(arguments, name);
  if (!rows) return std::nullopt;
  std::vector<Rational> list;
  for (const auto& row : *rows) list.insert(list.end(), row.begin(), row.end());
  if (size && list.size() != *size) {
    throw InputError(fmt::format("{} takes {} numbers here, not {}", name, *size, list.size()));
  }
  return list;
}

Report method_report(const DeepMethod& method, const Arguments& arguments,
                     const std::optional<RowSource>& rows) {
  if (method.sampler != nullptr)
    refuse_options(arguments, {"--seed", "--fault"}, "a command without --sample");
  if (rows) {
    refuse_options(arguments, {"--out", "--digits", "--plan"}, "a check");
    return method.judge != nullptr ? method.judge(arguments, *rows)
                                   : judge_rows(method.claim(arguments), arguments, *rows);
  }
  if (method.claim != nullptr) {
    if (arguments.has("--plan")) {
      refuse_options(arguments, {"--out", "--digits"}, "--plan");
      return plan_rows(method.claim(arguments), arguments);
    }
    refuse_options(arguments, verdict_options, "a command without --check or --plan");
    refuse_options(arguments, {"--batch"}, "a command without rows");
  }
  refuse_overwriting_inputs(arguments, method.parameters);
  const long digits = digits_argument(arguments);
  const auto sheet = std::make_shared<Sheet>(method.truth(arguments));
  sheet->digits = digits;
  require_sound(*sheet);
  const long places = arguments.has("--digits") ? digits : shown_digits;
  Report report{Status::success, [=](Sink& sink) { write_sheet_text(sink, *sheet, places); },
                [=, name = method.name](Sink& sink) { write_sheet_json(sink, name, *sheet); }};
  report.sheet = sheet;
  if (const auto path = arguments.text("--out"); path == "-") {
    report.write_text = report.write_json;
  } else if (path) {
    OutputFile output(*path);
    report.write_json(output);
    output.commit();
  }
  return report;
}

Command method_command(const DeepMethod& method) {
  return {method.name, method.summary, all_parameters(method),
          [method](const Arguments& given) { return run_method(method, given); }};
}

std::vector<std::string> write_method_examples(const std::string& folder) {
  std::vector<std::string> paths;
  Notices unread;
  const NoticeScope quiet(unread);
  for (const DeepMethod& method : all_methods()) {
    const auto own = std::filesystem::path(folder) / method.name;
    std::filesystem::create_directories(own);
    for (const MethodExample& example : method.examples) {
      paths.push_back((own / (example.name + ".json")).string());
      std::map<std::string, std::vector<std::string>> given = {{"--out", {paths.back()}}};
      for (const auto& [name, text] : example.arguments) given[name] = {text};
      Arguments arguments(std::move(given));
      arguments.command = method.name;
      std::ignore = method_report(method, arguments, std::nullopt);
    }
  }
  return paths;
}

}  // namespace rloracle::cli
