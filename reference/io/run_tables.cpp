#include "rloracle/io/run_tables.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/number_allowance.hpp"
#include "rloracle/io/table_reader.hpp"

namespace rloracle {
namespace {

/// Every way to read the name. Labels may hold colons, so each colon is tried.
std::vector<SampleColumn> column_readings(const Mdp& mdp, std::string_view cell) {
  std::vector<SampleColumn> readings;
  if (const auto state = find_label(mdp.states(), cell)) readings.push_back({*state});
  const std::string label = cell_label(cell);
  const std::string_view name = label;
  std::size_t tried = 0;  // so that a cell full of colons takes linear time
  for (std::size_t at = name.find(':'); at != name.npos && (tried += at) <= 100 * name.size();
       at = name.find(':', at + 1)) {
    const auto state = find_label(mdp.states(), name.substr(0, at));
    const auto action = state ? find_label(mdp.actions(), name.substr(at + 1)) : std::nullopt;
    if (action) readings.push_back({*state, action, mdp.find_pair(*state, *action)});
  }
  return readings;
}

/// Without case and spacing. Keeps '-', which may be a sign.
std::string loose_form(std::string_view name) {
  std::string signs(name);
  std::ranges::replace(signs, '-', '~');
  return folded(signs);
}

/// Reads column names; where none matches exactly, case and spacing do not matter.
class ColumnNames {
 public:
  explicit ColumnNames(const Mdp& mdp) : mdp_(mdp) {}

  std::vector<SampleColumn> readings(std::string_view cell) {
    std::vector<SampleColumn> exact = column_readings(mdp_, cell);
    if (!exact.empty() || is_index_name(cell)) return exact;
    if (by_form_.empty()) index();
    const auto found = by_form_.find(loose_form(cell));
    return found == by_form_.end() ? exact : found->second;
  }

 private:
  void index() {
    for (Index state = 0; state < mdp_.state_count(); ++state) {
      by_form_[loose_form(mdp_.states()[state])].push_back({state});
      for (const Index pair : mdp_.pairs(state)) {
        by_form_[loose_form(pair_column_name(mdp_, pair))].push_back(
            {state, mdp_.action_of(pair), pair});
      }
    }
  }

  const Mdp& mdp_;
  TextMap<std::vector<SampleColumn>> by_form_;
};

}  // namespace

std::vector<ValueEntry> read_value_table(const std::string& path, const Mdp& mdp,
                                         Notices& notices) {
  const NumberAllowance allowance;
  enum : std::size_t { state, action, value };
  TableReader table(InputFile(path), {{"state"}, {"action", Column::optional}, {"value"}}, notices);
  std::vector<ValueEntry> entries;
  std::unordered_map<std::uint64_t, std::size_t> lines;
  while (table.next()) {
    ValueEntry entry{.state = table.label(state, mdp.states(), "state"), .line = table.line()};
    if (table.has(action)) entry.action = table.label(action, mdp.actions(), "action");
    entry.value = table.real(value);
    if (std::isfinite(entry.value)) entry.exact = table.number(value);
    const auto [earlier, fresh] =
        lines.emplace(std::uint64_t{entry.state} << 32 | entry.action.value_or(0), entry.line);
    if (!fresh) {
      table.fail(fmt::format("this entry was already given on line {}; keep one", earlier->second));
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

void read_log(const std::string& path, const Mdp& mdp, Notices& notices,
              const std::function<void(const LoggedStep&)>& take) {
  enum : std::size_t { state, action, reward, next, terminated, truncated, next_action, updated };
  const bool one_action = mdp.actions().size() == 1;
  TableReader table(InputFile(path),
                    {{"state"},
                     {"action", one_action ? Column::extra : Column::required},
                     {"reward"},
                     {"next_state"},
                     {"terminated"},
                     {"truncated", Column::optional},
                     {"next_action", Column::extra},
                     {"updated_table", Column::extra}},
                    notices);
  while (table.next()) {
    LoggedStep step{.state = table.label(state, mdp.states(), "state"),
                    .action = table.has(action) ? table.label(action, mdp.actions(), "action") : 0,
                    .reward = table.real(reward),
                    .next_state = table.label(next, mdp.states(), "state"),
                    .terminated = table.flag(terminated),
                    .truncated = table.flag(truncated),
                    .line = table.line()};
    if (table.has(next_action) && !table.cell(next_action).empty()) {
      // After the last step there is no next action, and logs hold None, -1 or the like.
      step.next_action = step.terminated ? find_label(mdp.actions(), table.cell(next_action))
                                         : table.label(next_action, mdp.actions(), "action");
    }
    if (table.has(updated)) step.updated_table = table.cell(updated);
    take(step);
  }
}

SampleRows::SampleRows(const std::string& path, const Mdp& mdp) {
  ColumnNames labels(mdp);
  table_ = std::make_unique<TableReader>(
      InputFile(path),
      HeaderTest{[&](std::string_view name) { return !labels.readings(name).empty(); }, 1});
  const std::vector<std::string>& names = table_->header().names;
  for (std::size_t place = 0; place < names.size(); ++place) {
    const std::string& name = names[place];
    const std::vector<SampleColumn> readings = labels.readings(name);
    if (readings.empty() && is_remark_name(name)) continue;
    if (readings.empty()) {
      table_->fail(
          fmt::format("the header must name a state or a state:action in each column, but {}",
                      unknown_label(mdp.states(), name, "state or pair")));
    }
    if (readings.size() > 1) {
      table_->fail(place, "this names more than one state or pair; rename the model's labels");
    }
    bind(place, readings[0]);
  }
  if (columns_.empty()) table_->fail("the header names no state of the model");
}

SampleRows::SampleRows(const std::string& path, const std::vector<std::string>& names) {
  const auto unknown = static_cast<Index>(names.size());
  TextMap<Index> by_name;
  TextMap<Index> by_form;
  for (Index k = 0; k < names.size(); ++k) {
    by_name.emplace(label_cell(names[k]), k);
    by_name.emplace(names[k], k);
    const auto [place, fresh] = by_form.emplace(loose_form(composed(names[k])), k);
    if (!fresh) place->second = unknown;
  }
  const auto index_of = [&](std::string_view cell) {
    if (const auto found = by_name.find(cell); found != by_name.end()) return found->second;
    const auto found = by_form.find(loose_form(cell_label(cell)));
    return found == by_form.end() ? unknown : found->second;
  };
  table_ = std::make_unique<TableReader>(
      InputFile(path),
      HeaderTest{[&](std::string_view name) { return index_of(name) < names.size(); }, 1});
  const std::string remedy =
      fmt::format("the header takes {}{}",
                  fmt::join(std::span(names).first(std::min<std::size_t>(names.size(), 12)), ", "),
                  names.size() > 12 ? ", ..." : "");
  const std::vector<std::string>& header = table_->header().names;
  for (std::size_t place = 0; place < header.size(); ++place) {
    if (const Index index = index_of(header[place]); index < names.size()) {
      bind(place, {index});
    } else if (!is_remark_name(header[place])) {
      table_->fail(fmt::format("{} is no column; {}", quoted_text(header[place]), remedy));
    }
  }
  if (columns_.empty()) table_->fail("no column is named; " + remedy);
}

void SampleRows::bind(std::size_t place, const SampleColumn& column) {
  if (!seen_.emplace(column.state, column.action).second) {
    table_->fail(place, "it is there twice; the first row must name each column once");
  }
  columns_.push_back(column);
  places_.push_back(place);
  row_.push_back(0);
}

SampleRows::~SampleRows() = default;

std::span<const double> SampleRows::next() {
  const std::size_t before = line();
  if (!table_->next()) return {};
  // Dropping a sample that is all NaN could turn a failure into a pass.
  if (before > table_->header().line && table_->last_empty_line() > before) {
    fail_at(
        table_->file().name(), table_->last_empty_line(),
        "every cell is empty, which is also how pandas writes NaN; remove the row, or write nan");
  }
  for (std::size_t k = 0; k < row_.size(); ++k) row_[k] = table_->real(places_[k]);
  return row_;
}

std::size_t SampleRows::line() const { return table_->line(); }

std::string pair_column_name(const Mdp& mdp, Index pair) {
  return fmt::format("{}:{}", mdp.states()[mdp.state_of(pair)], mdp.actions()[mdp.action_of(pair)]);
}

}  // namespace rloracle
