#include "rloracle/core/labels.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include <fmt/format.h>

namespace rloracle {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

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

Index Labels::find_text(std::string_view name) const {
  const auto place = of_text_.find(name);
  return place == of_text_.end() ? none : place->second;
}

Index Labels::add(std::string_view name) {
  if (const Index value = small_integer(name); value != none) {
    if (value >= of_small_integer_.size()) of_small_integer_.resize(value + 1, none);
    of_small_integer_[value] = size();
  } else {
    of_text_.emplace(name, size());
  }
  names_.emplace_back(name);
  return size() - 1;
}

std::vector<Index> Labels::order_integers() {
  std::vector<Index> order(size());
  std::iota(order.begin(), order.end(), 0);
  if (of_text_.empty()) {
    std::ranges::remove_copy(of_small_integer_, order.begin(), none);
  } else if (std::ranges::all_of(names_, is_integer_label)) {
    std::ranges::stable_sort(order, less_by_value, [&](Index i) -> auto& { return names_[i]; });
  }
  if (std::ranges::is_sorted(order)) return order;
  std::vector<std::string> ordered(size());
  std::vector<Index> renumbered(size());
  for (Index k = 0; k < size(); ++k) {
    renumbered[order[k]] = k;
    ordered[k] = std::move(names_[order[k]]);
  }
  names_ = std::move(ordered);
  for (Index& number : of_small_integer_) number = number == none ? none : renumbered[number];
  for (auto& entry : of_text_) entry.second = renumbered[entry.second];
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
