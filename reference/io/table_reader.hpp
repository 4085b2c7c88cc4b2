#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "rloracle/core/model.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/io/cell_text.hpp"
#include "rloracle/io/csv_records.hpp"
#include "rloracle/io/table_header.hpp"

namespace rloracle {

struct Column {
  /// While an optional column is absent, an unknown one may be its misspelling and is refused.
  /// An extra column's absence changes no result.
  enum Need { required, optional, extra };

  std::string_view name;
  Need need = required;
};

/// Streams any table in the forms that people and their tools save; docs/files.md lists them.
/// Every fault is an InputError with the file and the line.
class TableReader {
 public:
  /// Column k is `columns[k]`, wherever the file has it.
  TableReader(InputFile file, const std::vector<Column>& columns, Notices& notices);
  /// Column k is the file's own.
  TableReader(InputFile file, const HeaderTest& test);

  [[nodiscard]] const TableHeader& header() const { return header_; }
  [[nodiscard]] bool has(std::size_t column) const { return places_[column] != absent; }

  /// Moves to the next row that is not empty; false at the end. A table must have one.
  bool next();
  /// The last row of delimiters alone that was passed over, or 0.
  [[nodiscard]] std::size_t last_empty_line() const { return last_empty_line_; }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return records_.cell(first_cell_ + places_[column]);
  }
  /// A cell that must not be empty.
  [[nodiscard]] std::string_view text(std::size_t column) const {
    const std::string_view content = cell(column);
    if (content.empty()) fail(column, "the cell is empty; fill it in");
    return content;
  }
  /// False if the column is absent.
  [[nodiscard]] bool flag(std::size_t column) const {
    return has(column) && cell(column) != "0" && spelt_flag(column);
  }
  /// One of the labels; `kind` is "state" or "action".
  [[nodiscard]] Index label(std::size_t column, const Labels& labels, std::string_view kind) const;
  /// The cell's exact value. `plain` gets its text in the form that parse_number takes.
  [[nodiscard]] Rational number(std::size_t column, std::string* plain = nullptr);
  /// The nearest double. It may be infinite, or NaN, for which pandas leaves the cell empty.
  [[nodiscard]] double real(std::size_t column);

  [[nodiscard]] const InputFile& file() const { return file_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[noreturn]] void fail(std::string_view message) const { fail_at(file_.name(), line_, message); }
  [[noreturn]] void fail(std::size_t column, std::string_view message) const;

 private:
  static constexpr std::size_t absent = -1;

  /// How the file has used a point or a comma in numbers.
  struct MarkUse {
    bool surely_decimal = false;
    std::size_t doubtful_line = 0;
    std::string doubtful_text;
  };

  void bind(const std::vector<Column>& columns, Notices& notices);
  void take_next_block();
  bool next_record();
  [[nodiscard]] bool holds_data();
  [[nodiscard]] bool spelt_flag(std::size_t column) const;
  [[nodiscard]] std::string plain_text(std::size_t column);
  void finish() const;

  InputFile file_;
  TableHeader header_;
  CsvRecords records_;
  std::vector<std::size_t> places_;
  /// Columns after the first named one that have no name, and so must stay empty.
  std::vector<std::size_t> unnamed_;
  std::size_t width_ = 0;
  std::size_t next_row_ = 0;
  std::size_t first_cell_ = 0;
  std::size_t cell_count_ = 0;
  std::size_t line_;
  std::size_t last_empty_line_ = 0;
  bool any_row_ = false;
  bool at_end_ = false;
  bool is_ahead_ = false;
  std::array<MarkUse, 2> marks_;  // point, comma
  /// Last, so that it ends before what it uses.
  SideJob splitting_;
};

}  // namespace rloracle
