#include "rloracle/io/csv_records.hpp"

#include <algorithm>
#include <utility>

#include <csv.h>
#include <fmt/format.h>

namespace rloracle {
namespace {

void make_room(auto& list, std::size_t size) {
  if (list.size() < size) list.resize(size);
}

}  // namespace

CsvRecords::CsvRecords(char delimiter, std::size_t first_line)
    : parser_(std::make_unique<csv_parser>()) {
  found_.line = first_line;
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), delimiter);
  csv_set_blk_size(parser_.get(), 1 << 12);
}

CsvRecords::~CsvRecords() { csv_free(parser_.get()); }

void CsvRecords::split(std::string_view piece) {
  // Room for all that the piece can yield, so that no callback throws through libcsv, which is C.
  make_room(found_.characters,
            characters_used_ + csv_get_buffer_size(parser_.get()) + piece.size());
  make_room(found_.bounds, found_.cells + piece.size() + 2);
  found_.rows.reserve(piece.size() / 2 + 2);
  any_quote_ = any_quote_ || piece.find('"') != piece.npos;
  const bool is_split = piece.empty() ? csv_fini(parser_.get(), end_cell, end_row, this) == 0
                                      : csv_parse(parser_.get(), piece.data(), piece.size(),
                                                  end_cell, end_row, this) == piece.size();
  if (csv_error(parser_.get()) == CSV_ENOMEM) throw std::bad_alloc();
  if (!is_split) {
    found_.problem =
        R"(a quotation mark is unmatched; quote the whole cell and double the marks in it)";
  } else if (csv_get_buffer_size(parser_.get()) > max_cell_bytes) {
    found_.problem = fmt::format(
        "a cell is past the limit of {} bytes; is a quotation mark unmatched?", max_cell_bytes);
  } else if (characters_used_ + found_.cells >= max_row_bytes) {
    found_.problem = fmt::format("the row is past the limit of {} bytes", max_row_bytes);
  }
}

void CsvRecords::take_rows() {
  at_hand_.rows.clear();
  at_hand_.line = found_.line;
  at_hand_.problem = found_.problem;
  if (found_.rows.empty()) return;  // a long row stays where it is
  std::swap(at_hand_, found_);
  const std::size_t first = at_hand_.cells_in_rows();
  const std::uint32_t start = at_hand_.bounds[first];
  found_.cells = at_hand_.cells - first;
  characters_used_ -= start;
  make_room(found_.characters, characters_used_);
  make_room(found_.bounds, found_.cells + 1);
  std::copy_n(at_hand_.characters.begin() + start, characters_used_, found_.characters.begin());
  for (std::size_t k = 1; k <= found_.cells; ++k) {
    found_.bounds[k] = at_hand_.bounds[first + k] - start;
  }
}

void CsvRecords::end_cell(void* text, std::size_t size, void* self) {
  constexpr std::size_t short_cell = 8;
  CsvRecords& records = *static_cast<CsvRecords*>(self);
  const char* cell = static_cast<const char*>(text);
  char* copy = records.found_.characters.data() + records.characters_used_;
  records.characters_used_ += size;
  records.found_.bounds[++records.found_.cells] =
      static_cast<std::uint32_t>(records.characters_used_);
  if (size <= short_cell && !records.any_quote_) {
    // libcsv has only just stored these bytes one by one, and a wider load would wait for them.
#pragma GCC unroll 8
    for (std::size_t k = 0; k < short_cell; ++k) {
      if (k < size) copy[k] = cell[k];
    }
    return;
  }
  if (records.any_quote_) records.lines_in_cells_ += std::count(cell, cell + size, '\n');
  std::copy_n(cell, size, copy);
}

void CsvRecords::end_row(int terminator, void* self) {
  CsvRecords& records = *static_cast<CsvRecords*>(self);
  Batch& found = records.found_;
  const bool blank = found.cells == found.cells_in_rows();
  if (!blank) found.rows.push_back({found.cells, found.line});
  if (!blank || terminator != '\n' || !records.after_return_) ++found.line;
  found.line += std::exchange(records.lines_in_cells_, 0);
  records.after_return_ = terminator == '\r';
}

}  // namespace rloracle
