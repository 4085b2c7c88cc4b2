#include "rloracle/cli/methods/sheet_text.hpp"

#include <algorithm>

#include "rloracle/cli/text_table.hpp"
#include "rloracle/cli/value_text.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"

namespace rloracle::cli {
namespace {

std::string cell_text(const std::optional<Enclosure>& x, long places) {
  if (!x) return "-";
  return x->is_exact() ? readable(x->lower) : "≈ " + to_decimal(x->midpoint(), places);
}

/// Empty for an entry with axes.
std::optional<std::string> single_text(const SheetEntry& entry, long places) {
  if (const auto* text = std::get_if<std::string>(&entry.content)) return printable(*text);
  if (const auto* flag = std::get_if<bool>(&entry.content)) return *flag ? "yes" : "no";
  if (const auto* count = std::get_if<long>(&entry.content)) return std::to_string(*count);
  const auto& numbers = std::get<Cells>(entry.content);
  if (!numbers.axes.empty()) return std::nullopt;
  return cell_text(numbers.values[0], places);
}

void write_singles(Sink& sink, const std::vector<SheetEntry>& entries, long places) {
  std::vector<std::string> names;
  std::vector<std::string> texts;
  for (const SheetEntry& entry : entries) {
    if (auto text = single_text(entry, places)) {
      names.push_back(entry.name);
      texts.push_back(std::move(*text));
    }
  }
  if (names.empty()) return;
  TextTable table;
  table.add_column(std::move(names), TextTable::left);
  table.add_column(std::move(texts), TextTable::left);
  sink.put('\n');
  table.write(sink);
}

/// Entries with the same axes, side by side. A row without any number is left out.
void write_arrays(Sink& sink, const std::vector<const SheetEntry*>& entries, long places) {
  const auto numbers_of = [](const SheetEntry* entry) { return &std::get<Cells>(entry->content); };
  const Cells& first = *numbers_of(entries.front());
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < first.values.size(); ++row) {
    const auto is_there = [&](const SheetEntry* entry) {
      return numbers_of(entry)->values[row].has_value();
    };
    if (std::ranges::any_of(entries, is_there)) rows.push_back(row);
  }
  if (rows.empty()) return;
  TextTable table;
  std::size_t stride = first.values.size();
  for (const Axis& axis : first.axes) {
    stride /= axis.labels.size();
    std::vector<std::string> column = {axis.name};
    for (const std::size_t row : rows) {
      column.push_back(printable(axis.labels[row / stride % axis.labels.size()]));
    }
    table.add_column(std::move(column), TextTable::left);
  }
  for (const SheetEntry* entry : entries) {
    std::vector<std::string> column = {entry->name};
    for (const std::size_t row : rows) {
      column.push_back(cell_text(numbers_of(entry)->values[row], places));
    }
    table.add_column(std::move(column), TextTable::right);
  }
  sink.put('\n');
  table.write(sink);
}

}  // namespace

void write_sheet_text(Sink& sink, const Sheet& sheet, long places) {
  sink.write(sheet.title + '\n');
  write_singles(sink, sheet.settings, places);
  write_singles(sink, sheet.results, places);
  std::vector<std::vector<const SheetEntry*>> groups;
  for (const SheetEntry& entry : sheet.results) {
    const auto* numbers = std::get_if<Cells>(&entry.content);
    if (numbers == nullptr || numbers->axes.empty()) continue;
    const auto alike = std::ranges::find_if(groups, [&](const auto& group) {
      return std::ranges::equal(std::get<Cells>(group[0]->content).axes, numbers->axes, {},
                                &Axis::name, &Axis::name);
    });
    (alike != groups.end() ? *alike : groups.emplace_back()).push_back(&entry);
  }
  for (const auto& group : groups) write_arrays(sink, group, places);
}

}  // namespace rloracle::cli
