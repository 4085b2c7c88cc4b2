#include "rloracle/io/cell_text.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <numeric>
#include <utility>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>
#include <fmt/compile.h>
#include <utf8proc.h>

#include "rloracle/core/number_text.hpp"

namespace rloracle {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view typeset_minus = "\u2212";
constexpr std::size_t longest_numeric_label = 40;

std::size_t edit_distance(std::string_view x, std::string_view y) {
  std::vector<std::size_t> row(y.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : x) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < y.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (c != y[j])});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

/// Whether it is written as 1,000 or -12,345,678 with this separator.
bool is_grouped(std::string_view text, char separator) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool between_groups = (text.size() - i) % 4 == 0;
    if (between_groups ? text[i] != separator : text[i] < '0' || text[i] > '9') return false;
  }
  return true;
}

std::optional<Rational> decimal_value(std::string_view text) {
  const std::size_t exponent = text.find_first_of("eE");
  // 1E+00 is a spreadsheet's 1, but 1e3 may be a name.
  const bool looks_real = text.find_first_of(".,") != text.npos || text.find('+', 1) != text.npos;
  if (text.size() > longest_numeric_label || !looks_real ||
      text.find_first_not_of("0123456789+-.,eE") != text.npos ||
      (exponent != text.npos && text.size() - exponent > 4)) {
    return std::nullopt;
  }
  return try_parse_number(boost::replace_first_copy(std::string(text), ",", "."));
}

/// "3" for "3.0", "-3" with a typeset minus likewise, and nothing for any other label.
std::optional<std::string> respelt_integer(std::string_view text) {
  if (text.starts_with(typeset_minus)) {
    const std::string_view digits = text.substr(typeset_minus.size());
    const std::string plain = fmt::format("-{}", digits);
    const bool whole = !digits.empty() && digits.find_first_not_of(decimal_digits) == digits.npos;
    return whole ? plain : respelt_integer(plain);
  }
  const auto value = decimal_value(text);
  return value && denominator(*value) == 1 ? std::optional(to_text(*value)) : std::nullopt;
}

/// Text that is not UTF-8 stays as it is.
std::string normalised(std::string_view text, utf8proc_option_t form) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &mapped, static_cast<utf8proc_option_t>(form | UTF8PROC_STABLE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? std::string(text) : std::string(mapped, mapped + size);
}

bool needs_apostrophe(std::string_view label) {
  label.remove_prefix(std::min(label.find_first_not_of('\''), label.size()));
  if (label.empty()) return false;
  const bool negative_number = label[0] == '-' && label.size() > 1 &&
                               label.find_first_not_of("0123456789.", 1) == label.npos;
  const bool formula = std::string_view("=+-@\r").find(label[0]) != label.npos && !negative_number;
  return formula || composed(trimmed(label)) != label || respelt_integer(label);
}

}  // namespace

DoubleText::DoubleText(double number) {
  size_ = fmt::format_to(text_.data(), FMT_COMPILE("{}"), number) - text_.data();
  if (std::ranges::all_of(view(), [](char c) { return c == '-' || (c >= '0' && c <= '9'); })) {
    text_[size_++] = '.';
    text_[size_++] = '0';
  }
}

std::vector<std::string> texts_of(const NumberPool& pool) {
  std::vector<std::string> texts(pool.size());
  for (Index i = 0; i < pool.size(); ++i) {
    texts[i] = pool.is_exact(i) ? to_text(pool[i]) : pool.real(i).text();
  }
  return texts;
}

std::string_view trimmed(std::string_view text) {
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  for (std::size_t before = 0; before != text.size();) {
    if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) break;
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\u00a0", "\u200b", "\ufeff"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto place = text.begin(); place != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(place, text.end()))) return false;
  }
  return true;
}

std::string composed(std::string_view text) { return normalised(text, UTF8PROC_COMPOSE); }

std::string folded(std::string_view name) {
  std::string result;
  for (const char c : trimmed(name)) {
    if (c == ' ' || c == '-' || c == '_' || c == '\n' || c == '\r') continue;
    result += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  if (result.find('\xa0') != result.npos) boost::replace_all(result, "\u00a0", "");
  return result;
}

std::string suggestion(std::string_view typed, std::span<const std::string> names) {
  const std::string wanted = folded(typed);
  if (wanted.size() > 60) return "";
  std::size_t least = (wanted.size() + 1) / 3 + 1;
  std::string result;
  for (const std::string& name : names) {
    if (name.size() > 60) continue;
    const std::string known = folded(name);
    const bool part = wanted.size() >= 4 && known.find(wanted) != known.npos;
    const std::size_t distance = part ? known != wanted : edit_distance(wanted, known);
    if (distance >= least) continue;
    least = distance;
    result = fmt::format("; did you mean {}?", quoted_text(name));
  }
  return result;
}

std::optional<bool> parse_flag(std::string_view text) {
  if (text == "0" || text == "False") return false;
  if (text == "1" || text == "True") return true;
  std::string word = cell_label(text);
  if (word.starts_with('-')) return std::nullopt;
  word = folded(word);
  for (const std::string_view yes : {"1", "true", "t", "yes", "y"}) {
    if (word == yes) return true;
  }
  for (const std::string_view no : {"0", "false", "f", "no", "n"}) {
    if (word == no) return false;
  }
  return std::nullopt;
}

PlainNumber plain_number(std::string_view text) {
  text = trimmed(text);
  const bool percent = text.ends_with('%');
  if (percent) text = trimmed(text.substr(0, text.size() - 1));
  PlainNumber number{std::string(text)};
  std::string& plain = number.text;
  if (plain.find_first_not_of("0123456789.,+-eE/") != plain.npos) {
    for (const std::string_view minus : {typeset_minus, std::string_view("\u2013")}) {
      boost::replace_all(plain, minus, "-");
    }
    for (const char* space : {"\u00a0", "\u202f"}) boost::replace_all(plain, space, " ");
    for (const char* slash : {"\u2044", " /", "/ "}) boost::replace_all(plain, slash, "/");
  }
  if (const std::size_t slash = plain.find('/'); slash != plain.npos) {
    // A comma or a percent sign makes a quotient no number.
    if (percent) plain += '%';
    const std::string_view both = plain;
    number.ambiguous =
        is_grouped(both.substr(0, slash), '.') || is_grouped(both.substr(slash + 1), '.');
    if (number.ambiguous) number.mark = '.';
    return number;
  }
  for (const char separator : {',', '.', ' ', '\''}) {
    if (plain.find(separator) == plain.npos) continue;
    const std::size_t end = plain.find_first_not_of(std::string("+-0123456789") + separator);
    const std::string_view whole = std::string_view(plain).substr(0, end);
    if (!is_grouped(whole, separator)) continue;
    const bool could_be_mark =
        (separator == ',' || separator == '.') && std::ranges::count(whole, separator) == 1;
    if (could_be_mark && (end == plain.npos || (plain[end] != '.' && plain[end] != ','))) {
      number.ambiguous = end == plain.npos;
    } else {
      std::erase(plain, separator);
    }
    break;
  }
  if (const std::size_t mark = plain.find_first_of(".,"); mark != plain.npos) {
    number.mark = std::exchange(plain[mark], '.');
  }
  if (percent) plain += "e-2";

  return number;
}

bool is_decimal_text(std::string_view text) { return decimal_value(text).has_value(); }

std::string cell_label(std::string_view cell) {
  if (cell.starts_with('\'') && needs_apostrophe(cell.substr(1))) {
    return std::string(cell.substr(1));
  }
  cell = trimmed(cell);
  return respelt_integer(cell).value_or(composed(cell));
}

std::string label_cell(std::string_view label) {
  return fmt::format("{}{}", needs_apostrophe(label) ? "'" : "", label);
}

std::optional<Index> find_accented(const Labels& labels, std::string_view label) {
  if (const auto found = labels.find(label)) return found;
  if (const auto found = labels.find(composed(label))) return found;
  return labels.find(normalised(label, UTF8PROC_DECOMPOSE));
}

std::optional<Index> find_label(const Labels& labels, std::string_view cell) {
  if (!cell.starts_with('\'')) {
    if (const auto found = labels.find(cell)) return found;
  }
  const std::string label = cell_label(cell);
  if (const auto found = find_accented(labels, label)) return found;
  return labels.find(label + ".0");
}

std::string unknown_label(const Labels& labels, std::string_view typed, std::string_view kind) {
  std::string remedy = suggestion(typed, labels.names());
  if (remedy.empty()) {
    std::vector<Index> all(labels.size());
    std::iota(all.begin(), all.end(), 0);
    remedy = "; it has " + name_some(labels, all);
  }
  return fmt::format("the model has no {} {}{}", kind, quoted_text(typed), remedy);
}

}  // namespace rloracle
