#include "rloracle/cli/text_table.hpp"

#include <algorithm>

namespace rloracle::cli {

std::size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

void TextTable::add_column(std::vector<std::string> cells, Alignment alignment) {
  std::size_t width = 0;
  for (const std::string& cell : cells) width = std::max(width, text_width(cell));
  columns_.push_back({std::move(cells), alignment, width});
}

void TextTable::write(Sink& sink) const {
  std::string line;
  for (std::size_t row = 0; !columns_.empty() && row < columns_[0].cells.size(); ++row) {
    line.clear();
    for (const Column& column : columns_) {
      const std::size_t padding = column.width - text_width(column.cells[row]);
      line.append(column.alignment == right ? padding : 0, ' ').append(column.cells[row]);
      line.append(2 + (column.alignment == left ? padding : 0), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    sink.write(line += '\n');
  }
}

}  // namespace rloracle::cli
