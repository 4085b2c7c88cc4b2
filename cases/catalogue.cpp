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

/// A generator, or else the text of a data file.
struct CatalogueEntry : CaseGenerator {
  std::string_view json;
};

std::vector<CatalogueEntry> catalogue() {
  std::vector<CatalogueEntry> entries;
  for (const auto list : {gridworlds, walks}) {
    for (CaseGenerator& generator : list()) entries.push_back({std::move(generator)});
  }
  for (const DataCase& data : data_cases) entries.push_back({{std::string(data.name)}, data.json});
  std::ranges::sort(entries, {}, &CatalogueEntry::name);
  return entries;
}

std::string_view without_settings(std::string_view name) { return name.substr(0, name.find(':')); }

std::optional<CatalogueEntry> find_case(std::string_view name) {
  const std::string wanted = folded(without_settings(name));
  for (CatalogueEntry& entry : catalogue()) {
    if (folded(entry.name) == wanted) return std::move(entry);
  }
  return std::nullopt;
}

[[noreturn]] void refuse_name(std::string_view kinds, std::string_view name) {
  const std::string near = suggestion(without_settings(name), case_names());
  throw InputError(fmt::format("there is no {} named '{}'{}", kinds, printable(name),
                               near.empty() ? "; 'rloracle cases' lists the cases" : near));
}

CatalogueEntry require_case(std::string_view name) {
  if (auto entry = find_case(name)) return std::move(*entry);
  refuse_name("case", name);
}

void apply_setting(const CatalogueEntry& entry, std::string_view setting, CaseSettings& settings) {
  const std::size_t equals = setting.find('=');
  std::vector<std::string> known;
  for (const CaseParameter& parameter : entry.parameters) {
    known.push_back(fmt::format("{}={}", parameter.name, to_text(parameter.usual)));
    if (equals == setting.npos || folded(setting.substr(0, equals)) != folded(parameter.name)) {
      continue;
    }
    const auto value = try_parse_number(trimmed(setting.substr(equals + 1)));
    if (!value || *value < parameter.least || *value > parameter.most ||
        (parameter.whole && denominator(*value) != 1)) {
      throw InputError(fmt::format("{}: {} takes a {}number from {} to {}", quoted_text(setting),
                                   parameter.name, parameter.whole ? "whole " : "",
                                   to_text(parameter.least), to_text(parameter.most)));
    }
    if (settings.emplace(parameter.name, *value).second) return;
    throw InputError(fmt::format("{} is set twice; keep one", parameter.name));
  }
  throw InputError(known.empty() ? fmt::format("{} takes no parameters", entry.name)
                                 : fmt::format("{} is not a setting of {}; write it as in {}:{}",
                                               quoted_text(setting), entry.name, entry.name,
                                               fmt::join(known, ",")));
}

}  // namespace

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (CatalogueEntry& entry : catalogue()) names.push_back(std::move(entry.name));
  return names;
}

std::vector<CaseParameter> case_parameters(std::string_view name) {
  return require_case(name).parameters;
}

Model load_case(std::string_view name) {
  const CatalogueEntry entry = require_case(name);
  CaseSettings settings;
  if (const std::size_t colon = name.find(':'); colon != name.npos) {
    std::vector<std::string> typed;
    boost::split(typed, name.substr(colon + 1), [](char c) { return c == ','; });
    for (const std::string& setting : typed) apply_setting(entry, setting, settings);
  }
  // One model has one name: only the settings that differ from the usual ones are part of it.
  std::vector<std::string> changed;
  for (const CaseParameter& parameter : entry.parameters) {
    const Rational& value = settings.emplace(parameter.name, parameter.usual).first->second;
    if (value != parameter.usual) changed.push_back(parameter.name + "=" + to_text(value));
  }
  Model model = entry.json.empty()
                    ? entry.build(settings)
                    : strict_model_from_json(JsonValue::parse(entry.json, entry.name));
  model.name =
      fmt::format("{}{}{}", entry.name, changed.empty() ? "" : ":", fmt::join(changed, ","));
  return model;
}

Model load_model(const std::string& name_or_path, Notices& notices) {
  std::error_code ignored;
  const std::filesystem::file_type type = std::filesystem::status(name_or_path, ignored).type();
  const bool missing = type == std::filesystem::file_type::not_found && name_or_path != "-";
  if (missing || type == std::filesystem::file_type::directory) {
    if (find_case(name_or_path)) return load_case(name_or_path);
    if (missing) refuse_name("file or case", name_or_path);
  }
  return read_model(name_or_path, notices);
}

StateDistribution start_in(const Mdp& mdp, std::string_view state) {
  StateDistribution start(mdp.state_count());
  start[mdp.states().find(state).value()] = 1;
  return start;
}

}  // namespace rloracle
