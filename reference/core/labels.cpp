#include "rloracle/core/labels.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include <fmt/format.h>

namespace rloracle {
namespace {

constexpr Index no_label = std::numeric_limits<Index>::max();

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The value of a plainly written integer of up to seven digits, or no_label.
Index small_integer(std::string_view name) {
  if (name.empty() || name.size() > 7 || (name.size() > 1 && name[0] == '0')) return no_label;
  Index value = 0;
  for (const char c : name) {
    if (!is_digit(c)) return no_label;
    value = 10 * value + (c - '0');
  }
  return value;
}

bool is_integer_label(std::string_view name) {
  if (name.starts_with('-')) name.remove_prefix(1);
  return !name.empty() && std::ranges::all_of(name, is_digit);
}

bool less_by_value(std::string_view x, std::string_view y) {
  if (x.starts_with('-') != y.starts_with('-')) return x.starts_with('-');
  const auto size_key = [](std::string_view name) {
    name.remove_prefix(std::min(name.find_first_not_of("-0"), name.size()));
    return std::tuple(name.size(), name);
  };
  return x.starts_with('-') ? size_key(y) < size_key(x) : size_key(x) < size_key(y);
}

}  // namespace

Index Labels::intern(std::string_view name) {
  if (const Index value = small_integer(name); value != no_label) {
    if (value >= of_small_integer_.size()) of_small_integer_.resize(value + 1, no_label);
    if (of_small_integer_[value] != no_label) return of_small_integer_[value];
    of_small_integer_[value] = size();
  } else {
    if (const auto place = of_text_.find(name); place != of_text_.end()) return place->second;

    of_text_.emplace(name, size());
  }
  names_.emplace_back(name);
  return size() - 1;
}

std::optional<Index> Labels::find(std::string_view name) const {
  if (const Index value = small_integer(name); value != no_label) {
    if (value >= of_small_integer_.size() || of_small_integer_[value] == no_label) return {};
    return of_small_integer_[value];
  }
  const auto place = of_text_.find(name);
  return place == of_text_.end() ? std::nullopt : std::optional(place->second);
}

std::vector<Index> Labels::order_integers() {
  std::vector<Index> order(size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::all_of(names_, is_integer_label)) return order;
  if (of_text_.empty()) {
    std::ranges::remove_copy(of_small_integer_, order.begin(), no_label);
  } else {
    std::ranges::stable_sort(order, less_by_value, [&](Index i) -> auto& { return names_[i]; });
  }
  Labels ordered;
  std::vector<Index> renumbered(size());
  for (const Index old : order) renumbered[old] = ordered.intern(names_[old]);
  *this = std::move(ordered);
  return renumbered;
}

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
    // UTF-8 writes the second block of control codes as C2 80 to C2 9F.
    const bool high_control = byte(i) == 0xc2 && i + 1 < text.size() && byte(i + 1) >> 5 == 0b100;
    if (high_control) ++i;
    if (high_control || byte(i) < 0x20 || byte(i) == 0x7f) {
      result += fmt::format("\\x{:02x}", byte(i));
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string quoted_text(std::string_view text) {
  std::size_t end = std::min<std::size_t>(text.size(), 60);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;  // whole characters
  return fmt::format("'{}{}'", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::string name_some(const Labels& labels, std::span<const Index> chosen) {
  const std::size_t shown = std::min<std::size_t>(chosen.size(), 12);
  std::string text;
  for (const Index i : chosen.first(shown)) {
    text += (text.empty() ? "" : ", ") + quoted_text(labels[i]);
  }
  if (shown < chosen.size()) text += fmt::format(" and {} more", chosen.size() - shown);
  return text;
}

}  // namespace rloracle
