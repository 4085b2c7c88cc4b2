#include "rloracle/io/csv_records.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <csv.h>
#include <fmt/format.h>

namespace rloracle {
namespace {

/// Far below the least size of libcsv's buffer.
constexpr std::size_t short_cell = 16;

struct CsvCall {
  CsvRecords* records;
  bool out_of_memory = false;
};

/// Keeps std::bad_alloc from unwinding through libcsv, which is C.
template <class Callback>
void guard(void* data, Callback callback) {
  CsvCall& call = *static_cast<CsvCall*>(data);
  try {
    callback(call.records);
  } catch (const std::bad_alloc&) {
    call.out_of_memory = true;
  }
}

}  // namespace

CsvRecords::CsvRecords(char delimiter, std::size_t first_line)
    : parser_(std::make_unique<csv_parser>()), line_(first_line) {
  csv_init(parser_.get(), CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  csv_set_delim(parser_.get(), delimiter);
  csv_set_blk_size(parser_.get(), 1 << 12);
}

CsvRecords::~CsvRecords() { csv_free(parser_.get()); }

void CsvRecords::feed(std::string_view piece) {
  // Room for all that the piece can yield, so that end_cell need not check.
  characters_.resize(bounds_.back() + csv_get_buffer_size(parser_.get()) + piece.size() +
                     short_cell);
  any_quote_ = any_quote_ || piece.find('"') != piece.npos;
  CsvCall call{this};
  const auto on_cell = [](void* text, std::size_t size, void* data) {
    guard(data, [&](CsvRecords* self) { end_cell(text, size, self); });
  };
  const auto on_row = [](int terminator, void* data) {
    guard(data, [&](CsvRecords* self) { end_row(terminator, self); });
  };
  const bool split = piece.empty() ? csv_fini(parser_.get(), on_cell, on_row, &call) == 0
                                   : csv_parse(parser_.get(), piece.data(), piece.size(), on_cell,
                                               on_row, &call) == piece.size();
  if (call.out_of_memory || csv_error(parser_.get()) == CSV_ENOMEM) throw std::bad_alloc();
  if (!split) {
    problem_ = R"(a quotation mark is unmatched; quote the whole cell and double the marks in it)";
  } else if (csv_get_buffer_size(parser_.get()) > max_cell_bytes) {
    problem_ = fmt::format("a cell is past the limit of {} bytes; is a quotation mark unmatched?",
                           max_cell_bytes);
  } else if (bounds_.back() + bounds_.size() > max_row_bytes) {
    problem_ = fmt::format("the row is past the limit of {} bytes", max_row_bytes);
  }
}

void CsvRecords::drop_rows() {
  if (rows_.empty()) return;
  bounds_.erase(bounds_.begin(), bounds_.begin() + static_cast<long>(rows_.back().end_cell));
  const std::uint32_t dropped = bounds_.front();
  std::copy(characters_.begin() + dropped, characters_.begin() + bounds_.back(),
            characters_.begin());
  for (std::uint32_t& bound : bounds_) bound -= dropped;
  rows_.clear();
}

void CsvRecords::end_cell(void* text, std::size_t size, void* self) {
  CsvRecords& records = *static_cast<CsvRecords*>(self);
  const std::uint32_t start = records.bounds_.back();
  char* copy = records.characters_.data() + start;
  const std::string_view cell(static_cast<const char*>(text), size);
  // Most cells are short, and a copy of fixed length needs neither a call nor a loop.
  if (size > short_cell) {
    std::memcpy(copy, text, size);
  } else if (size > 0) {
    std::memcpy(copy, text, short_cell);
  }
  if (records.any_quote_) records.lines_in_cells_ += std::ranges::count(cell, '\n');
  records.bounds_.push_back(start + static_cast<std::uint32_t>(size));
}

void CsvRecords::end_row(int terminator, void* self) {
  CsvRecords& records = *static_cast<CsvRecords*>(self);
  const std::size_t cells = records.bounds_.size() - 1;
  const bool blank = cells == records.first_cell(records.rows_.size());
  if (!blank) records.rows_.push_back({cells, records.line_});
  if (!blank || terminator != '\n' || !records.after_return_) ++records.line_;
  records.line_ += std::exchange(records.lines_in_cells_, 0);
  records.after_return_ = terminator == '\r';
}

}  // namespace rloracle
