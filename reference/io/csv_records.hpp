#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv names it

namespace rloracle {

/// The longest cell and the longest row of a table, in bytes.
inline constexpr std::size_t max_cell_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_row_bytes = std::size_t{1} << 27;

/// Splits pieces of CSV text into rows of cells, with libcsv. Blank lines give no row.
class CsvRecords {
 public:
  struct Row {
    std::size_t end_cell;
    std::size_t line;
  };

  CsvRecords(char delimiter, std::size_t first_line);
  ~CsvRecords();

  /// Adds the rows that the piece completes; an empty piece ends the text.
  void feed(std::string_view piece);
  /// Forgets the complete rows.
  void drop_rows();
  /// Why the text could not be split past the rows at hand; empty if all is well.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// Where the unfinished row starts.
  [[nodiscard]] std::size_t line() const { return line_; }

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  [[nodiscard]] std::size_t first_cell(std::size_t row) const {
    return row == 0 ? 0 : rows_[row - 1].end_cell;
  }
  [[nodiscard]] std::string_view cell(std::size_t index) const {
    return {characters_.data() + bounds_[index], bounds_[index + 1] - bounds_[index]};
  }

 private:
  static void end_cell(void* text, std::size_t size, void* self);
  static void end_row(int terminator, void* self);

  std::unique_ptr<csv_parser> parser_;
  std::vector<char> characters_;
  std::vector<std::uint32_t> bounds_ = {0};
  std::vector<Row> rows_;
  std::string problem_;
  std::size_t line_;
  std::size_t lines_in_cells_ = 0;
  bool after_return_ = false;
  bool any_quote_ = false;
};

}  // namespace rloracle
