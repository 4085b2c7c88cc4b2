#include "rloracle/io/formula_text.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/formula.hpp"

namespace rloracle {
namespace {

/// A spreadsheet turns 1/3 into a date such as 2024-01-03, and shows -5 as (5). Neither may pass.
bool is_written_as_formula(std::string_view text) {
  if (text.find_first_not_of("0123456789-") == text.npos) return false;
  if (text.starts_with('(') && text.find_first_not_of("0123456789.,/ ", 1) == text.size() - 1) {
    return false;
  }
  if (text.find_first_of("(*^") != text.npos) return true;
  for (std::size_t k = 1; k < text.size(); ++k) {
    const bool sign = text[k] == '+' || text[k] == '-';
    if (sign && text[k - 1] != 'e' && text[k - 1] != 'E' && text[k - 1] != '/') return true;
  }
  return false;
}

template <class Fail>
std::optional<Real> formula_or_fail(std::string_view written, Fail fail) {
  if (written.find_first_not_of("0123456789./") == written.npos) return std::nullopt;
  std::string text(trimmed(written));
  if (text.starts_with("'-")) text.erase(0, 1);
  boost::replace_all(text, "\u2212", "-");
  boost::replace_all(text, "\u00a0", " ");
  if (!is_written_as_formula(text)) return std::nullopt;
  try {
    return parse_formula(text);
  } catch (const Error& error) {
    fail(fmt::format("the formula {}: {}", quoted_text(text), error.what()));
    throw;
  }
}

}  // namespace

std::optional<Real> formula_in(const TableReader& table, std::size_t column) {
  return formula_or_fail(table.text(column),
                         [&](const std::string& message) { table.fail(column, message); });
}

std::optional<Real> formula_in(const JsonValue& json) {
  if (!json.is_string()) return std::nullopt;
  return formula_or_fail(json.string(), [&](const std::string& message) { json.fail(message); });
}

Real real_in(TableReader& table, std::size_t column) {
  const std::optional<Real> formula = formula_in(table, column);
  return formula ? *formula : Real(table.number(column));
}

Real real_in(const JsonValue& json) {
  const std::optional<Real> formula = formula_in(json);
  return formula ? *formula : Real(json.rational());
}

}  // namespace rloracle
