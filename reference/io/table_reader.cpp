#include "rloracle/io/table_reader.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_allowance.hpp"
#include "rloracle/core/number_text.hpp"

namespace rloracle {
namespace {

constexpr std::size_t least_bytes_to_split_ahead = 1 << 20;

std::size_t column_named(const std::vector<Column>& columns, std::string_view name) {
  const std::string wanted = folded(name);
  const auto matches = [&](const Column& column) { return folded(column.name) == wanted; };
  return std::ranges::find_if(columns, matches) - columns.begin();
}

HeaderTest test_for(const std::vector<Column>& columns) {
  return {[&](std::string_view name) { return column_named(columns, name) < columns.size(); }, 2};
}

bool parse_double(std::string_view text, double& result) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), result);
  return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

TableReader::TableReader(InputFile file, const HeaderTest& test)
    : file_(std::move(file)),
      header_(find_header(file_, test)),
      records_(header_.delimiter, header_.line),
      line_(header_.line) {
  std::vector<std::string>& names = header_.names;
  while (names.size() > 1 && names.back().empty()) names.pop_back();
  width_ = names.size();
  places_.resize(width_);
  std::iota(places_.begin(), places_.end(), 0);
  for (auto name = std::ranges::find_if_not(names, is_index_name); name != names.end(); ++name) {
    if (name->empty()) unnamed_.push_back(name - names.begin());
  }
  records_.split(file_.block().substr(header_.offset));
  records_.take_rows();
  next_record();
}

TableReader::TableReader(InputFile file, const std::vector<Column>& columns, Notices& notices)
    : TableReader(std::move(file), test_for(columns)) {
  bind(columns, notices);
}

void TableReader::bind(const std::vector<Column>& columns, Notices& notices) {
  places_.assign(columns.size(), absent);
  std::vector<std::string> unknown;
  for (std::size_t place = 0; place < width_; ++place) {
    const std::string& name = header_.names[place];
    if (const std::size_t k = column_named(columns, name); k < columns.size()) {
      if (has(k)) fail(fmt::format("the column {} is there twice; keep one", quoted_text(name)));
      places_[k] = place;
    } else if (!is_remark_name(name)) {
      unknown.push_back(quoted_text(name));
    }
  }
  unknown.resize(std::min<std::size_t>(unknown.size(), 8));
  std::vector<std::string_view> all;
  std::vector<std::string_view> missing;
  bool incomplete = false;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (columns[k].need == Column::extra) continue;
    all.push_back(columns[k].name);
    if (!has(k)) missing.push_back(columns[k].name);
    incomplete = incomplete || (!has(k) && columns[k].need == Column::required);
  }
  if (missing.size() == all.size() || (incomplete && unknown.empty())) {
    fail(fmt::format("the header lacks {}; a full one is {}", fmt::join(missing, ", "),
                     fmt::join(all, ",")));
  }
  if (unknown.empty()) return;
  if (!missing.empty()) {
    fail(fmt::format("the header has the unknown {} but no {}; rename or remove what is unknown",
                     fmt::join(unknown, ", "), fmt::join(missing, ", ")));
  }
  notices.push_back(
      fmt::format("{}: columns not used: {}", file_.name(), fmt::join(unknown, ", ")));
}

void TableReader::take_next_block() {
  if (!std::exchange(is_ahead_, false)) {
    file_.advance();
    records_.split(file_.block());
  }
  splitting_.wait();
  records_.take_rows();
  next_row_ = 0;
  at_end_ = file_.block().empty();
  // The next block is split while these rows are read. A pipe's may not have been written yet.
  if (at_end_ || file_.size() < least_bytes_to_split_ahead || !records_.problem().empty()) return;
  file_.advance();
  splitting_.start([this] { records_.split(file_.block()); });
  is_ahead_ = true;
}

bool TableReader::next_record() {
  while (next_row_ == records_.rows().size()) {
    if (!records_.problem().empty()) fail_at(file_.name(), records_.line(), records_.problem());
    if (at_end_) return false;
    take_next_block();
  }
  first_cell_ = records_.first_cell(next_row_);
  cell_count_ = records_.rows()[next_row_].end_cell - first_cell_;
  line_ = records_.rows()[next_row_++].line;
  return true;
}

bool TableReader::holds_data() {
  const auto at = [&](std::size_t place) { return records_.cell(first_cell_ + place); };
  std::size_t used = cell_count_;
  while (used > 0 && at(used - 1).empty()) --used;
  if (used == 0) {
    if (cell_count_ == 1 && width_ == 1) return true;  // "", the NaN of pandas
    if (cell_count_ > 1) last_empty_line_ = line_;
    return false;
  }
  const bool lone = cell_count_ < width_ || (used == 1 && width_ > 2);
  if (lone && at(0).starts_with('#')) return false;
  if (cell_count_ < width_ || used > width_) {
    fail(fmt::format(
        "the row has {} cells, but the header has {}; {}", cell_count_, width_,
        used > width_ && header_.delimiter == ','
            ? "write decimals with a point, and quote labels and formulas that hold a comma"
            : "give one cell for each column"));
  }
  for (const std::size_t place : unnamed_) {
    if (!at(place).empty()) fail(fmt::format("column {} has no name in the header", place + 1));
  }
  return true;
}

bool TableReader::next() {
  while (next_record()) {
    if (holds_data()) return any_row_ = true;
  }
  finish();
  return false;
}

void TableReader::finish() const {
  if (!any_row_) fail_at(file_.name(), header_.line, "there are no rows below the header");
  // Those who separate cells by semicolons write decimal commas; all others write points.
  const std::size_t usual = header_.delimiter == ';' ? 1 : 0;
  for (std::size_t k = 0; k < marks_.size(); ++k) {
    const MarkUse& use = marks_[k];
    if (use.doubtful_line == 0) continue;
    if (!marks_[1 - k].surely_decimal && (use.surely_decimal || k == usual)) continue;
    fail_at(file_.name(), use.doubtful_line,
            fmt::format("{} may have a decimal mark or a thousands separator; write it without "
                        "the separator, or with one more decimal",
                        quoted_text(use.doubtful_text)));
  }
}

bool TableReader::spelt_flag(std::size_t column) const {
  const std::string_view content = cell(column);
  if (const auto value = parse_flag(content)) return *value;
  fail(column,
       fmt::format("{} is not a flag; write 0 or 1, or true or false", quoted_text(content)));
}

Index TableReader::label(std::size_t column, const Labels& labels, std::string_view kind) const {
  if (const auto found = find_label(labels, text(column))) return *found;
  fail(unknown_label(labels, cell(column), kind));
}

std::string TableReader::plain_text(std::size_t column) {
  PlainNumber plain = plain_number(text(column));
  MarkUse& use = marks_[plain.mark == ',' ? 1 : 0];
  if (plain.mark == '.' && header_.delimiter == ',') plain.ambiguous = false;
  if (plain.ambiguous && use.doubtful_line == 0) {
    use.doubtful_line = line_;
    use.doubtful_text = cell(column);
  }
  if (!plain.ambiguous && plain.mark != '\0') use.surely_decimal = true;
  return std::move(plain.text);
}

Rational TableReader::number(std::size_t column, std::string* plain) {
  std::string written = plain_text(column);
  std::optional<Rational> value;
  try {
    value = try_parse_number(written);
  } catch (const LimitError& error) {
    fail(column, error.what());
  }
  if (!value) {
    fail(column, fmt::format("{} is not a finite number; write an integer, a decimal or a fraction",
                             quoted_text(cell(column))));
  }
  if (plain != nullptr) *plain = std::move(written);
  return std::move(*value);
}

double TableReader::real(std::size_t column) {
  const std::string_view content = cell(column);
  double value = std::numeric_limits<double>::quiet_NaN();
  if (content.empty()) return value;
  // Only a number with a mark three places from its end can be ambiguous.
  const bool settled = header_.delimiter == ',' || marks_[0].surely_decimal;
  const bool doubtful = header_.delimiter != ',' && content.size() > 4 && content.end()[-4] == '.';
  if (settled && !doubtful && parse_double(content, value)) {
    if (!marks_[0].surely_decimal) marks_[0].surely_decimal = content.find('.') != content.npos;
    return value;
  }
  const std::string plain = plain_text(column);
  if (parse_double(plain, value)) return value;
  const std::optional<double> extreme = beyond_doubles(plain);
  return extreme ? *extreme : to_double(number(column));
}

void TableReader::fail(std::size_t column, std::string_view message) const {
  fail(fmt::format("column {}: {}", quoted_text(header_.names[places_[column]]), message));
}

}  // namespace rloracle
