#include "rloracle/io/feature_table.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/model_size.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/table_reader.hpp"

namespace rloracle {
namespace {

bool names_states(std::string_view name) { return folded(name) == "state"; }

std::size_t state_column(const TableReader& table) {
  const std::vector<std::string>& names = table.header().names;
  const auto named = std::ranges::find_if(names, names_states);
  if (named != names.end()) return named - names.begin();
  if (is_index_name(names[0])) return 0;
  table.fail("the header lacks state; a full one is state,f1,f2 and so on");
}

std::size_t action_column(const TableReader& table) {
  const std::vector<std::string>& names = table.header().names;
  const auto named = std::ranges::find(names, "action", folded);
  if (named == names.end())
    table.fail("the header lacks action; a full one is state,action,f1,f2 and so on");
  return named - names.begin();
}

/// From the first row. `row` or `time` may well be a feature, so an index is passed over only ahead
/// of the states, and a remark only if it holds no number.
std::vector<std::size_t> feature_columns(const TableReader& table, std::size_t states,
                                         std::optional<std::size_t> actions, Notices& notices) {
  const std::vector<std::string>& names = table.header().names;
  std::vector<std::size_t> columns;
  std::set<std::string> seen;
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (k == states || k == actions || names[k].empty()) continue;
    if ((k < states && is_index_name(names[k])) ||
        (is_remark_name(names[k]) && !try_parse_number(plain_number(table.cell(k)).text))) {
      notices.push_back(fmt::format("{}: the column {} is not taken as a feature",
                                    table.file().name(), quoted_text(names[k])));
    } else if (names_states(names[k]) || !seen.insert(cell_label(names[k])).second) {
      fail_at(table.file().name(), table.header().line,
              fmt::format("the column {} is there twice; rename one", quoted_text(names[k])));
    } else if (!is_utf8(names[k])) {
      fail_at(table.file().name(), table.header().line,
              "the header is not UTF-8; save the file as CSV in UTF-8");
    } else {
      columns.push_back(k);
    }
  }
  if (columns.empty()) {
    fail_at(table.file().name(), table.header().line,
            "the header names no feature; a full one is state,f1,f2 and so on");
  }
  return columns;
}

}  // namespace

FeatureTable read_features(const std::string& path, const Mdp& mdp, bool by_action,
                           Notices& notices, WidthCheck check) {
  const NumberAllowance allowance;
  TableReader table(InputFile(path), HeaderTest{names_states, 1});
  const std::size_t states = state_column(table);
  const auto actions = by_action ? std::optional(action_column(table)) : std::nullopt;
  const std::size_t width = by_action ? mdp.actions().size() : 1;
  require_few_features(mdp.state_count() * width, 1);
  FeatureTable features{.rows = std::vector<std::vector<Rational>>(mdp.state_count() * width)};
  std::vector<std::size_t> columns;
  while (table.next()) {
    if (columns.empty()) columns = feature_columns(table, states, actions, notices);
    if (check != nullptr) check(columns.size());
    require_few_features(features.rows.size(), columns.size());
    std::vector<Rational>& row =
        features.rows[table.label(states, mdp.states(), "state") * width +
                      (actions ? table.label(*actions, mdp.actions(), "action") : 0)];
    if (!row.empty()) table.fail(actions.value_or(states), "this has a row already; keep one");
    for (const std::size_t column : columns) row.push_back(table.number(column));
  }
  for (const std::size_t column : columns) {
    features.names.push_back(cell_label(table.header().names[column]));
  }
  std::vector<Index> missing;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    const auto lacks_row = [&](Index pair) {
      return features.rows[state * width + (by_action ? mdp.action_of(pair) : 0)].empty();
    };
    if (std::ranges::any_of(mdp.pairs(state), lacks_row)) missing.push_back(state);
  }
  if (!missing.empty()) {
    throw InputError(fmt::format("{} has no features for {}; give every {} a row",
                                 table.file().name(), name_some(mdp.states(), missing),
                                 by_action ? "available action" : "state with actions"));
  }
  for (std::vector<Rational>& row : features.rows) row.resize(columns.size());
  return features;
}

}  // namespace rloracle
