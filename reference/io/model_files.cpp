#include "rloracle/io/model_files.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/io/csv_writer.hpp"
#include "rloracle/io/drafts.hpp"
#include "rloracle/io/formula_text.hpp"
#include "rloracle/io/model_json.hpp"
#include "rloracle/io/table_reader.hpp"

namespace rloracle {
namespace {

/// Numbers the labels of a model's table, however each is spelt.
class CellLabels {
 public:
  explicit CellLabels(Labels& labels) : labels_(labels) {}

  [[gnu::always_inline]] Index intern(const TableReader& table, std::size_t column) {
    const std::string_view cell = table.text(column);
    const std::optional<Index> known = labels_.find(cell);
    return known && cell[0] != '\'' ? *known : intern_spelling(table, column);
  }

  /// Beside 0.5 or 1.1, the label 1.0 is not the integer 1 misspelt, and keeps its form.
  void restore_decimals() {
    if (!has_decimals_ || spellings_.empty()) return;
    std::vector<std::string> names = labels_.names();
    for (const auto& [index, cell] : spellings_) {
      if (!labels_.find(cell)) names[index] = cell;
    }
    labels_ = {};
    for (const std::string& name : names) labels_.intern(name);
  }

 private:
  Index intern_spelling(const TableReader& table, std::size_t column) {
    const std::string_view cell = table.text(column);
    if (std::ranges::all_of(cell, [](char c) { return c >= '0' && c <= '9'; })) {
      return labels_.intern(cell);
    }
    if (const auto known = respelt_.find(cell); known != respelt_.end()) return known->second;
    if (!is_utf8(cell)) table.fail(column, "the text is not UTF-8; save the file as CSV in UTF-8");
    const std::string label = cell_label(cell);
    if (label.empty()) table.fail(column, "the cell is blank; fill it in");
    const Index count = labels_.size();
    const Index index = labels_.intern(label);
    if (label != cell) respelt_.emplace(cell, index);
    if (index == count && is_decimal_text(cell)) {
      if (label == cell)
        has_decimals_ = true;
      else
        spellings_.emplace_back(index, cell);
    }
    return index;
  }

  Labels& labels_;
  TextMap<Index> respelt_;
  std::vector<std::pair<Index, std::string>> spellings_;
  bool has_decimals_ = false;
};

[[gnu::always_inline]] inline Index probability_entry(DraftProbabilities& probabilities,
                                                      TableReader& table, std::size_t column) {
  if (!table.has(column)) return probabilities.certain();
  return probabilities.entry(
      table.cell(column), [&] { return formula_in(table, column); },
      [&](std::string& plain) { return table.number(column, &plain); });
}

/// Empty for -inf, which masks an action.
std::optional<Real> logit_in(TableReader& table, std::size_t column) {
  const std::string_view cell = trimmed(table.text(column));
  const bool negative = cell.starts_with('-');
  if (negative && (folded(cell) == "inf" || folded(cell) == "infinity")) return std::nullopt;
  return real_in(table, column);
}

/// A formula may need quotes, or an apostrophe against a spreadsheet.
void write_real(CsvWriter& csv, const std::string& text) {
  text.find_first_not_of("-0123456789/") == text.npos ? csv.plain(text) : csv.label(text);
}

/// A little more than the file's first block suggests, so that the rows are seldom moved.
std::size_t likely_rows(const InputFile& file) {
  const std::size_t lines = std::ranges::count(file.block(), '\n');
  const std::size_t shortest_row = 8;
  return std::min({file.size() / (file.block().size() / (lines + 1) + 1) * 5 / 4,
                   file.size() / shortest_row, std::size_t{1} << 25});
}

Mdp read_model_table(InputFile file, Notices& notices) {
  enum : std::size_t { state, action, next_state, probability, reward, terminated };
  TableReader table(std::move(file),
                    {{"state"},
                     {"action", Column::optional},
                     {"next_state"},
                     {"probability"},
                     {"reward"},
                     {"terminated", Column::optional}},
                    notices);
  ModelDraft draft(table.file().name(), &notices);
  draft.builder.rows.reserve(likely_rows(table.file()));
  CellLabels states(draft.builder.states);
  CellLabels actions(draft.builder.actions);
  if (!table.has(action)) draft.builder.actions.intern(only_action);
  const auto read_reward = [&] {
    return draft.builder.rewards.intern_real(real_in(table, reward));
  };
  while (table.next()) {
    draft.add({states.intern(table, state),
               table.has(action) ? actions.intern(table, action) : 0,
               {states.intern(table, next_state),
                probability_entry(draft.probabilities, table, probability),
                draft.rewards.get(table.cell(reward), read_reward), table.flag(terminated)}},
              table.line());
  }
  states.restore_decimals();
  actions.restore_decimals();
  return std::move(draft).finish(false);
}

}  // namespace

Model read_model(const std::string& path, Notices& notices) {
  const NumberAllowance allowance;
  InputFile file(path);
  Model model = file.holds_json() ? model_from_json(JsonValue::read(std::move(file)), notices)
                                  : Model{read_model_table(std::move(file), notices)};
  const std::string stem = std::filesystem::path(path).stem();
  if (model.name.empty() && is_utf8(stem)) model.name = stem;
  return model;
}

Policy read_policy(const std::string& path, const Mdp& mdp, Notices& notices) {
  const NumberAllowance allowance;
  InputFile file(path);
  if (file.holds_json()) return policy_from_json(JsonValue::read(std::move(file)), mdp, notices);
  enum : std::size_t { state, action, probability, logit };
  TableReader table(
      std::move(file),
      {{"state"}, {"action"}, {"probability", Column::optional}, {"logit", Column::extra}},
      notices);
  if (table.has(probability) && table.has(logit))
    table.fail("there are probabilities and logits; keep one column");
  ShareDraft draft(table.file().name(), mdp, &notices);
  while (table.next()) {
    const Index from = table.label(state, mdp.states(), "state");
    if (mdp.is_terminal(from)) continue;  // an array has a row for every state
    const Index taken = table.label(action, mdp.actions(), "action");
    if (table.has(logit)) {
      draft.add_logit(from, taken, logit_in(table, logit), table.line());
    } else {
      draft.add_choice(from, taken, probability_entry(draft.probabilities, table, probability),
                       table.line());
    }
  }
  return std::move(draft).policy(table.header().line);
}

StateDistribution read_start(const std::string& path, const Mdp& mdp, Notices& notices) {
  const NumberAllowance allowance;
  InputFile file(path);
  if (file.holds_json()) return start_from_json(JsonValue::read(std::move(file)), mdp, notices);
  enum : std::size_t { state, probability };
  TableReader table(std::move(file), {{"state"}, {"probability"}}, notices);
  ShareDraft draft(table.file().name(), mdp, &notices);
  while (table.next()) {
    const Index from = table.label(state, mdp.states(), "state");
    draft.add_start(from, probability_entry(draft.probabilities, table, probability), table.line());
  }
  return std::move(draft).start(table.header().line);
}

void write_csv(Sink& sink, const Mdp& mdp) {
  const std::vector<std::string> probabilities = texts_of(mdp.probabilities());
  const std::vector<std::string> rewards = texts_of(mdp.rewards());
  CsvWriter csv(sink);
  csv.header({"state", "action", "next_state", "probability", "reward", "terminated"});
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      csv.label(mdp.states()[mdp.state_of(pair)]).label(mdp.actions()[mdp.action_of(pair)]);
      csv.label(mdp.states()[outcome.next_state]);
      write_real(csv, probabilities[outcome.probability]);
      write_real(csv, rewards[outcome.reward]);
      csv.flag(outcome.terminated).end_row();
    }
  }
}

void write_csv(Sink& sink, const Mdp& mdp, const Policy& policy) {
  const std::vector<std::string> shares = texts_of(policy.pool());
  CsvWriter csv(sink);
  csv.header({"state", "action", "probability"});
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (!policy.takes(pair)) continue;
    csv.label(mdp.states()[mdp.state_of(pair)]).label(mdp.actions()[mdp.action_of(pair)]);
    write_real(csv, shares[policy.pool_index(pair)]);
    csv.end_row();
  }
}

void write_csv(Sink& sink, const Mdp& mdp, const StateDistribution& start) {
  CsvWriter csv(sink);
  csv.header({"state", "probability"});
  for (Index state = 0; state < mdp.state_count(); ++state) {
    if (start[state] == 0) continue;
    write_real(csv.label(mdp.states()[state]), start.real(state).text());
    csv.end_row();
  }
}

}  // namespace rloracle
