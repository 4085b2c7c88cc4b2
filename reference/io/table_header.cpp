#include "rloracle/io/table_header.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/csv_records.hpp"

namespace rloracle {
namespace {

constexpr std::size_t most_title_lines = 50;
/// Of the header and the title together.
constexpr std::size_t most_header_bytes = std::size_t{1} << 24;
constexpr std::size_t most_header_cells = 1'000'000;

[[noreturn]] void refuse_long_header(const InputFile& file) {
  throw LimitError(fmt::format(
      "{} has no header row that ends within the first {} MiB and {} cells; is it a table?",
      file.name(), most_header_bytes >> 20, most_header_cells));
}

/// The cells of the row that starts at `offset`; none if it is blank or malformed.
std::vector<std::string> row_at(InputFile& file, std::size_t offset, char delimiter) {
  CsvRecords records(delimiter, 1);
  for (bool more = true; more && records.rows().empty() && records.problem().empty();) {
    if (offset == file.block().size()) more = file.extend();
    const std::string_view piece = file.block().substr(offset, 256);
    records.split(piece);
    records.take_rows();
    offset += piece.size();
    if (offset > most_header_bytes) refuse_long_header(file);
  }
  std::vector<std::string> cells;
  if (records.rows().empty() || records.rows()[0].line != 1) return cells;
  if (records.rows()[0].end_cell > most_header_cells) refuse_long_header(file);
  for (std::size_t k = 0; k < records.rows()[0].end_cell; ++k) cells.emplace_back(records.cell(k));
  return cells;
}

/// The start of the next line, or npos.
std::size_t line_after(InputFile& file, std::size_t offset) {
  for (;;) {
    const std::string_view text = file.block();
    const std::size_t end = text.find_first_of("\r\n", offset);
    if (end != text.npos && end + 2 < text.size()) return end + (text.substr(end, 2) == "\r\n") + 1;
    if (text.size() > most_header_bytes || !file.extend()) return text.npos;
  }
}

bool looks_numeric(const std::string& cell) {
  return cell.find_first_not_of("0123456789+-.,/eE%") == cell.npos &&
         cell.find_first_of("0123456789") != cell.npos;
}

void require_title(InputFile& file, const TableHeader& header) {
  const std::vector<std::string>& names = header.names;
  // Where states are numbered, a row of samples can pass for the header.
  const bool numbered = std::ranges::all_of(
      names, [](const std::string& name) { return looks_numeric(name) || is_remark_name(name); });
  std::size_t last = names.size() - 1;
  while (last > 0 && names[last].empty()) --last;
  std::size_t offset = 0;
  for (std::size_t line = 1; line < header.line; ++line, offset = line_after(file, offset)) {
    const std::vector<std::string> cells = row_at(file, offset, header.delimiter);
    if (cells.empty() || cells[0].starts_with('#')) continue;
    const bool wide = last < cells.size() && !cells[last].empty();
    if (wide && (numbered || std::ranges::count_if(cells, looks_numeric) >= 2)) {
      fail_at(file.name(), line,
              fmt::format("this row is neither a title nor a valid header, yet stands above line "
                          "{}, which reads as the header; start with a row that names the columns",
                          header.line));
    }
  }
}

}  // namespace

bool is_index_name(std::string_view name) {
  const std::string word = folded(name);
  return word.empty() || word.starts_with("unnamed:") || word == "index" || word == "#" ||
         word == "row" || word == "id" || word == "level0";
}

bool is_remark_name(std::string_view name) {
  constexpr std::array remarks = {"note",    "notes",       "comment", "comments", "remark",
                                  "remarks", "description", "episode", "step",     "timestep",
                                  "time",    "run",         "seed"};
  return is_index_name(name) || std::ranges::find(remarks, folded(name)) != remarks.end();
}

TableHeader find_header(InputFile& file, const HeaderTest& test) {
  TableHeader best;
  std::size_t most_known = 0;
  bool certain = false;
  std::size_t offset = 0;
  std::size_t cells = 0;
  for (std::size_t line = 1;
       line <= most_title_lines && offset < most_header_bytes / 2 && cells < most_header_cells / 2;
       ++line) {
    // NumPy writes its header as a comment.
    const std::size_t start = offset + (file.block().substr(offset, 2) == "# " ? 2 : 0);
    for (const char delimiter : {',', ';', '\t', '|', ' '}) {
      std::vector<std::string> names = row_at(file, start, delimiter);
      cells += names.size();
      std::size_t known = 0;
      bool all_known = true;
      bool remarks = false;
      for (const std::string& name : names) {
        const bool is_known = test.knows(name);
        known += is_known ? 1 : 0;
        all_known = all_known && (is_known || (delimiter != ' ' && is_remark_name(name)));
        remarks = remarks || (!is_known && !is_index_name(name));
      }
      // "Seed,1" is more likely a title than a header.
      certain = all_known && known >= std::max<std::size_t>(test.least_known, remarks ? 2 : 1);
      if (delimiter == ' ' && !certain) continue;
      if (certain || known > most_known || (best.names.empty() && !names.empty())) {
        best = {std::move(names), delimiter, line, start};
        most_known = known;
      }
      if (certain) break;
    }
    if (certain) break;
    offset = line_after(file, offset);
  }
  if (best.names.empty()) {
    throw InputError(fmt::format("{} has no header row that names the columns", file.name()));
  }
  require_title(file, best);
  return best;
}

}  // namespace rloracle
