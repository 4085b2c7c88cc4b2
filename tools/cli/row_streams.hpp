#pragma once

#include "rloracle/cli/check_reports.hpp"
#include "rloracle/judge/rows/judged_rows.hpp"

// Sample rows on their way in and out, in constant memory.

namespace rloracle::cli {

inline constexpr long most_sampled_rows = 1'000'000'000'000;

/// Whole rows, block by block; empty at the end.
using RowBlocks = std::function<std::span<const double>()>;
using RowTaker = std::function<void(std::span<const double>)>;

/// Takes what JudgedRows does.
template <class... Parts>
[[nodiscard]] RowBlocks file_blocks(const std::string& path, Parts&... parts) {
  return [file = std::make_shared<JudgedRows>(path, parts...)] { return file->next_block(); };
}
[[nodiscard]] RowBlocks array_blocks(std::span<const double> all, std::size_t width);
/// Throws InputError if there is none.
[[nodiscard]] std::span<const double> first_block(const RowBlocks& next_block,
                                                  const RowSource& rows);

/// Writes the rows that `run` gives to --out or standard output, as CSV or with --json.
void write_rows(const Arguments& arguments, const std::vector<std::string>& names,
                const std::function<void(const RowTaker&)>& run);

}  // namespace rloracle::cli
