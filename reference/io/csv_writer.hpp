#pragma once

#include <initializer_list>
#include <string_view>

#include "rloracle/core/numbers.hpp"
#include "rloracle/io/output_file.hpp"

namespace rloracle {

/// Streams a table that the readers of this library read back unchanged.
class CsvWriter {
 public:
  explicit CsvWriter(Sink& sink) : sink_(sink) {}

  /// Users' text: quoted where needed, and never a formula in a spreadsheet.
  CsvWriter& label(std::string_view text);
  /// The shortest text that reads back the same; nan, inf or -inf if not finite.
  CsvWriter& number(double value);
  CsvWriter& number(const Rational& value);
  CsvWriter& flag(bool value) { return plain(value ? "1" : "0"); }
  /// Text that the caller knows to need no quotes.
  CsvWriter& plain(std::string_view text);
  void end_row();
  void header(std::initializer_list<std::string_view> names);

 private:
  Sink& sink_;
  bool in_row_ = false;
};

}  // namespace rloracle
