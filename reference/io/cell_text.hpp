#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "rloracle/core/labels.hpp"
#include "rloracle/core/number_pool.hpp"

// How labels, numbers and flags are spelt in files.

namespace rloracle {

/// The shortest text that reads back as the same double. A finite one has a point or an exponent.
class DoubleText {
 public:
  explicit DoubleText(double number);
  [[nodiscard]] std::string_view view() const { return {text_.data(), size_}; }

 private:
  std::array<char, 32> text_;
  std::size_t size_;
};

/// Each number as to_text writes it, or its formula.
[[nodiscard]] std::vector<std::string> texts_of(const NumberPool& pool);

/// Without the spaces around it, no-break ones included.
[[nodiscard]] std::string_view trimmed(std::string_view text);

[[nodiscard]] bool is_utf8(std::string_view text);

/// In Unicode's composed form, so that an accent is the same however it was typed.
[[nodiscard]] std::string composed(std::string_view text);

/// In lower case, without spaces, '-' and '_': the form in which names are compared.
[[nodiscard]] std::string folded(std::string_view name);

/// "; did you mean 'x'?" if one of the names is near, and otherwise nothing.
[[nodiscard]] std::string suggestion(std::string_view typed, std::span<const std::string> names);

/// Reads 0/1, true/false and yes/no in their usual spellings.
[[nodiscard]] std::optional<bool> parse_flag(std::string_view text);

/// A number as people and spreadsheets write it, restated for parse_number.
struct PlainNumber {
  std::string text;
  /// The decimal mark that was used: '.', ',' or none.
  char mark = '\0';
  /// As in 1,000 or 12.500, where the mark may group thousands instead.
  bool ambiguous = false;
};
/// Takes a typeset minus, a percentage, a decimal comma and grouped thousands.
[[nodiscard]] PlainNumber plain_number(std::string_view text);

/// Whether it is written as 2.5, 3,0 or 3.0e+00.
[[nodiscard]] bool is_decimal_text(std::string_view text);

/// The label that a cell stands for: "3.0" is "3", and label_cell is undone.
[[nodiscard]] std::string cell_label(std::string_view cell);

/// The cell for a label: the label, after an apostrophe if a spreadsheet would take it for a
/// formula or cell_label would change it.
[[nodiscard]] std::string label_cell(std::string_view label);

/// The label itself, or else the one that differs only in how its accents are composed.
[[nodiscard]] std::optional<Index> find_accented(const Labels& labels, std::string_view label);

/// The label that the cell names, in whichever spelling.
[[nodiscard]] std::optional<Index> find_label(const Labels& labels, std::string_view cell);

/// The message for a label that the model lacks; `kind` is "state" or "action".
[[nodiscard]] std::string unknown_label(const Labels& labels, std::string_view typed,
                                        std::string_view kind);

}  // namespace rloracle
