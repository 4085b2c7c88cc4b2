#include "rloracle/cases/catalogue.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/model_files.hpp"
#include "rloracle/io/model_json.hpp"

namespace rloracle {
namespace {

struct DataCase {
  std::string_view name;
  std::string_view json;
};

constexpr std::array data_cases = {
#include "data_cases.inc"
};

/// A data file's entry has a name alone, so that nothing is parsed until it is asked for.
std::vector<CaseGenerator> catalogue() {
  const auto name_of = [](const CaseGenerator& entry) -> const std::string& {
    return entry.summary.name;
  };
  std::vector<CaseGenerator> entries;
  for (const auto list : {blackjack_cases, car_rental_cases, game_cases, garnet_cases, gridworlds,
                          gymnasium_grids, map_cases, small_problems, taxi_cases, walks}) {
    for (CaseGenerator& generator : list()) entries.push_back(std::move(generator));
  }
  for (const DataCase& data : data_cases) {
    if (std::ranges::find(entries, data.name, name_of) != entries.end()) continue;
    entries.push_back({{std::string(data.name)}});
  }
  std::ranges::sort(entries, {}, name_of);
  return entries;
}

CaseSummary summary_of(CaseGenerator entry) {
  CaseSummary summary = std::move(entry.summary);
  if (!summary.description.empty()) return summary;
  const Model model = data_case(summary.name);
  summary.description = model.description;
  summary.source = model.source;
  summary.states = model.mdp.state_count();
  summary.actions = model.mdp.actions().size();
  return summary;
}

std::string_view without_settings(std::string_view name) { return name.substr(0, name.find(':')); }

struct CaseRequest {
  CaseGenerator entry;
  /// What the name implies, if it is an alias.
  std::map<std::string, Rational> implied;
  CaseSettings settings;
};

std::optional<CaseRequest> find_case(std::string_view name) {
  const std::string wanted = folded(without_settings(name));
  for (CaseGenerator& entry : catalogue()) {
    if (folded(entry.summary.name) == wanted) return CaseRequest{std::move(entry)};
    for (const CaseRecipe& alias : entry.aliases) {
      if (folded(alias.name) == wanted) return CaseRequest{entry, alias.parameters};
    }
  }
  return std::nullopt;
}

[[noreturn]] void refuse_name(std::string_view kinds, std::string_view name) {
  std::vector<std::string> known;
  for (const CaseGenerator& entry : catalogue()) {
    known.push_back(entry.summary.name);
    for (const CaseRecipe& alias : entry.aliases) known.push_back(alias.name);
  }
  const std::string near = suggestion(without_settings(name), known);
  throw InputError(fmt::format("there is no {} named '{}'{}", kinds, printable(name),
                               near.empty() ? "; 'rloracle cases' lists the cases" : near));
}

CaseRequest require_case(std::string_view name) {
  if (auto request = find_case(name)) return std::move(*request);
  refuse_name("case", name);
}

Rational setting_value(const CaseParameter& parameter, std::string_view text) {
  const std::vector<std::string>& words = parameter.words;
  const auto word = std::ranges::find(words, folded(text));
  if (word != words.end()) return word - words.begin();
  std::optional<Rational> value = try_parse_number(text);
  const bool is_flag =
      parameter.whole && parameter.least == 0 && parameter.most == 1 && words.empty();
  if (const auto flag = parse_flag(text); flag && is_flag) value = *flag ? 1 : 0;
  if (!value || *value < parameter.least || *value > parameter.most ||
      (parameter.whole && denominator(*value) != 1)) {
    if (!words.empty()) {
      throw InputError(fmt::format("{} takes one of {}, not {}", parameter.name,
                                   fmt::join(words, ", "), quoted_text(text)));
    }
    throw InputError(fmt::format("{} takes a {}number from {} to {}, not {}", parameter.name,
                                 parameter.whole ? "whole " : "", to_text(parameter.least),
                                 to_text(parameter.most), quoted_text(text)));
  }
  // A parameter enters every outcome, and a golden file can name one.
  constexpr std::size_t most_parameter_digits = 100;
  if (std::max(abs(numerator(*value)), denominator(*value)) > power_of_ten(most_parameter_digits)) {
    throw LimitError(fmt::format("{} takes at most {} digits, not {}", parameter.name,
                                 most_parameter_digits, quoted_text(text)));
  }
  return *value;
}

void apply_number(CaseRequest& request, std::string_view key, std::string_view text) {
  const CaseSummary& summary = request.entry.summary;
  std::vector<std::string> known;
  for (const CaseParameter& parameter : summary.parameters) {
    known.push_back(fmt::format("{}={}", parameter.name, parameter.text(parameter.usual)));
    if (folded(key) != folded(parameter.name)) continue;
    if (request.settings.numbers.emplace(parameter.name, setting_value(parameter, text)).second) {
      return;
    }
    throw InputError(fmt::format("{} is set twice; keep one", parameter.name));
  }
  throw InputError(known.empty() ? fmt::format("{} takes no parameters", summary.name)
                                 : fmt::format("{} is not a setting of {}; write it as in {}:{}",
                                               quoted_text(key), summary.name, summary.name,
                                               fmt::join(known, ",")));
}

void fill_in_settings(CaseRequest& request) {
  request.settings.numbers.merge(request.implied);
  for (const CaseParameter& parameter : request.entry.summary.parameters) {
    request.settings.numbers.emplace(parameter.name, parameter.usual);
  }
}

CaseRequest request_for(std::string_view name) {
  CaseRequest request = require_case(name);
  std::vector<std::string> typed;
  if (const std::size_t colon = name.find(':'); colon != name.npos) {
    boost::split(typed, name.substr(colon + 1), [](char c) { return c == ','; });
  }
  for (const std::string_view setting : typed) {
    const std::size_t equals = setting.find('=');
    const std::string_view key = setting.substr(0, equals);
    const std::string_view text = equals == setting.npos ? "" : trimmed(setting.substr(equals + 1));
    if (!request.entry.summary.takes_map || folded(key) != "map") {
      apply_number(request, key, text);
    } else if (std::exchange(request.settings.map, std::string(text))) {
      throw InputError("map is set twice; keep one");
    }
  }
  fill_in_settings(request);
  return request;
}

Model build_case(const CaseRequest& request) {
  const CaseSummary& summary = request.entry.summary;
  // One model has one name: only the settings that differ from the usual ones are part of it.
  std::vector<std::string> changed;
  if (request.settings.map) changed.push_back("map=" + *request.settings.map);
  for (const CaseParameter& parameter : summary.parameters) {
    const Rational& value = request.settings.at(parameter.name);
    if (value != parameter.usual) changed.push_back(parameter.name + "=" + parameter.text(value));
  }
  Model model = request.entry.build != nullptr ? request.entry.build(request.settings)
                                               : data_case(summary.name);
  model.name =
      fmt::format("{}{}{}", summary.name, changed.empty() ? "" : ":", fmt::join(changed, ","));
  if (model.description.empty()) model.description = summary.description;
  if (model.source.empty()) model.source = summary.source;
  return model;
}

/// A name that is too long for a path has no type at all.
std::filesystem::file_type type_at(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(path, error).type();
  return error == std::errc::filename_too_long ? std::filesystem::file_type::not_found : type;
}

}  // namespace

std::string CaseParameter::text(const Rational& value) const {
  return words.empty() ? to_text(value) : words.at(static_cast<std::size_t>(numerator(value)));
}

Model data_case(std::string_view name) {
  const auto data = std::ranges::find(data_cases, name, &DataCase::name);
  if (data == data_cases.end()) refuse_name("case", name);
  return strict_model_from_json(JsonValue::parse(data->json, std::string(name)));
}

std::vector<CaseSummary> case_summaries() {
  std::vector<CaseSummary> summaries;
  for (CaseGenerator& entry : catalogue()) summaries.push_back(summary_of(std::move(entry)));
  return summaries;
}

CaseSummary case_summary(std::string_view name) { return summary_of(require_case(name).entry); }

Model load_case(std::string_view name) { return build_case(request_for(name)); }

Model load_case(const CaseRecipe& recipe) {
  if (without_settings(recipe.name) != recipe.name) {
    throw InputError("settings go under parameters, and not in the case's name");
  }
  CaseRequest request = require_case(recipe.name);
  for (const auto& [key, value] : recipe.parameters) apply_number(request, key, to_text(value));
  fill_in_settings(request);
  return build_case(request);
}

std::optional<CaseRecipe> case_recipe(std::string_view name) {
  const CaseRequest request = request_for(name);
  if (request.settings.map) return std::nullopt;
  return CaseRecipe{request.entry.summary.name, request.settings.numbers};
}

bool names_case(const std::string& name_or_path) {
  using enum std::filesystem::file_type;
  const std::filesystem::file_type type = type_at(name_or_path);
  return (type == not_found || type == directory) && find_case(name_or_path);
}

Model load_model(const std::string& name_or_path, Notices& notices) {
  if (names_case(name_or_path)) return load_case(name_or_path);
  if (name_or_path != "-" && type_at(name_or_path) == std::filesystem::file_type::not_found) {
    refuse_name("file or case", name_or_path);
  }
  return read_model(name_or_path, notices);
}

}  // namespace rloracle
