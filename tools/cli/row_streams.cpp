#include "rloracle/cli/row_streams.hpp"

#include "rloracle/core/progress.hpp"
#include "rloracle/io/csv_writer.hpp"
#include "rloracle/io/json_writer.hpp"

namespace rloracle::cli {

RowBlocks array_blocks(std::span<const double> all, std::size_t width) {
  return [all, size = ((1U << 16U) / width + 1) * width, done = std::size_t{0}]() mutable {
    report_progress("checking rows", double(done), double(all.size()));
    const std::span<const double> block = all.subspan(done, std::min(size, all.size() - done));
    done += block.size();
    return block;
  };
}

std::span<const double> first_block(const RowBlocks& next_block, const RowSource& rows) {
  const std::span<const double> block = next_block();
  if (block.empty()) {
    if (const auto* path = std::get_if<std::string>(&rows))
      fail_at(printable(*path), 1, "no row follows the header; write one for each sample");
    throw InputError("there is no row; give one for each sample");
  }
  return block;
}

void write_rows(const Arguments& arguments, const std::vector<std::string>& names,
                const std::function<void(const RowTaker&)>& run) {
  OutputFile output(arguments.text("--out").value_or("-"));
  CsvWriter csv(output);
  JsonWriter json(output);
  const bool as_json = arguments.json();
  if (as_json) {
    json.begin_object().key("columns").array(names).key("rows").begin_array();
  } else {
    for (const std::string& name : names) csv.label(name);
    csv.end_row();
  }
  run([&](std::span<const double> block) {
    for (; !block.empty(); block = block.subspan(names.size())) {
      if (as_json) {
        json.array(block.first(names.size()));
        continue;
      }
      for (const double value : block.first(names.size())) csv.number(value);
      csv.end_row();
    }
  });
  if (as_json) json.end_array().end_object();
  output.commit();
}

}  // namespace rloracle::cli
