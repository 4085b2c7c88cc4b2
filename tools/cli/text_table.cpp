#include "rloracle/cli/text_table.hpp"

#include <algorithm>

namespace rloracle::cli {

std::size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
}

void TextTable::add_column(std::vector<std::string> cells, Alignment alignment) {
  std::size_t width = 0;
  for (const std::string& cell : cells) {
    // One very long label sticks out, so that it does not lengthen every row.
    constexpr std::size_t widest_label = 200;
    const std::size_t own = text_width(cell);
    if (alignment == right || own <= widest_label) width = std::max(width, own);
  }
  columns_.push_back({std::move(cells), alignment, width});
}

void TextTable::write(Sink& sink) const {
  std::string line;
  for (std::size_t row = 0; !columns_.empty() && row < columns_[0].cells.size(); ++row) {
    line.clear();
    for (const Column& column : columns_) {
      const std::size_t padding =
          column.width - std::min(column.width, text_width(column.cells[row]));
      line.append(column.alignment == right ? padding : 0, ' ').append(column.cells[row]);
      line.append(2 + (column.alignment == left ? padding : 0), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    sink.write(line += '\n');
  }
}

}  // namespace rloracle::cli
