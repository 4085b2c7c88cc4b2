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

  /// Finds the rows that the piece completes; an empty piece ends the text. It leaves the rows at
  /// hand alone, so another thread may read them meanwhile.
  void split(std::string_view piece);
  /// Replaces the rows at hand by those that were found.
  void take_rows();

  /// Why the text could not be split past the rows at hand; empty if all is well.
  [[nodiscard]] const std::string& problem() const { return at_hand_.problem; }
  /// Where the row after them starts.
  [[nodiscard]] std::size_t line() const { return at_hand_.line; }
  [[nodiscard]] std::span<const Row> rows() const { return at_hand_.rows; }
  [[nodiscard]] std::size_t first_cell(std::size_t row) const {
    return row == 0 ? 0 : at_hand_.rows[row - 1].end_cell;
  }
  [[nodiscard]] std::string_view cell(std::size_t index) const {
    const std::uint32_t* bound = &at_hand_.bounds[index];
    return {at_hand_.characters.data() + bound[0], bound[1] - bound[0]};
  }

 private:
  /// Whole rows, and then the finished cells of the next. Each batch has cache lines of its own.
  struct alignas(128) Batch {
    std::vector<char> characters;
    /// From 0, and then the end of each cell. The first `cells` + 1 are in use.
    std::vector<std::uint32_t> bounds = {0};
    std::size_t cells = 0;
    std::vector<Row> rows;
    std::size_t line = 0;
    std::string problem;

    [[nodiscard]] std::size_t cells_in_rows() const {
      return rows.empty() ? 0 : rows.back().end_cell;
    }
  };

  static void end_cell(void* text, std::size_t size, void* self);
  static void end_row(int terminator, void* self);

  Batch at_hand_;
  Batch found_;
  std::unique_ptr<csv_parser> parser_;
  std::size_t characters_used_ = 0;
  std::size_t lines_in_cells_ = 0;
  bool after_return_ = false;
  bool any_quote_ = false;
};

}  // namespace rloracle
