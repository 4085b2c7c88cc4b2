#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rloracle/io/input_file.hpp"

namespace rloracle {

struct TableHeader {
  std::vector<std::string> names;
  char delimiter = ',';
  std::size_t line = 0;
  /// Of its first byte in the file's block.
  std::size_t offset = 0;
};

/// What a table's header may hold.
struct HeaderTest {
  std::function<bool(std::string_view)> knows;
  /// A row with fewer known names may be a title.
  std::size_t least_known;
};

/// Finds the header among the first lines, and with it the delimiter. What stands above it is a
/// title; throws InputError if it looks like data.
[[nodiscard]] TableHeader find_header(InputFile& file, const HeaderTest& test);

/// Whether pandas, R or a person would give this name to a column that numbers the rows.
[[nodiscard]] bool is_index_name(std::string_view name);

/// An index, or another column that people add for themselves and that cannot stand for one of
/// ours.
[[nodiscard]] bool is_remark_name(std::string_view name);

}  // namespace rloracle
