#include "rloracle/io/csv_writer.hpp"

#include <utility>

#include <csv.h>

#include "rloracle/core/number_text.hpp"
#include "rloracle/io/cell_text.hpp"

namespace rloracle {

CsvWriter& CsvWriter::label(std::string_view text) {
  const std::string cell = label_cell(text);
  if (cell.find_first_of(",;\"\t\r\n #|") == cell.npos) return plain(cell);
  std::string quoted(2 * cell.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  return plain(quoted);
}

CsvWriter& CsvWriter::number(double value) { return plain(DoubleText(value).view()); }

CsvWriter& CsvWriter::number(const Rational& value) { return plain(to_text(value)); }

CsvWriter& CsvWriter::plain(std::string_view text) {
  if (std::exchange(in_row_, true)) sink_.put(',');
  sink_.write(text);
  return *this;
}

void CsvWriter::end_row() {
  sink_.put('\n');
  in_row_ = false;
}

void CsvWriter::header(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) plain(name);
  end_row();
}

}  // namespace rloracle
