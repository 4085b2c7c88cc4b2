#pragma once

#include <string>
#include <vector>

#include "rloracle/io/output_file.hpp"

namespace rloracle::cli {

/// Columns of text for a terminal, each as wide as its widest cell.
class TextTable {
 public:
  enum Alignment { left, right };

  /// The first cell is the heading. All columns have the same length.
  void add_column(std::vector<std::string> cells, Alignment alignment);
  [[nodiscard]] std::size_t column_count() const { return columns_.size(); }
  void write(Sink& sink) const;

 private:
  struct Column {
    std::vector<std::string> cells;
    Alignment alignment;
    std::size_t width;
  };

  std::vector<Column> columns_;
};

/// The number of characters in UTF-8 text.
[[nodiscard]] std::size_t text_width(std::string_view text);

}  // namespace rloracle::cli
