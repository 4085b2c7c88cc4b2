#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// Lets a map keyed by std::string be searched with a std::string_view.
struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

/// Distinct names of states or actions, numbered in the order in which they were added.
class Labels {
 public:
  /// The name's number; a new name is added.
  Index intern(std::string_view name) {
    const std::optional<Index> known = find(name);
    return known ? *known : add(name);
  }
  [[nodiscard, gnu::always_inline]] std::optional<Index> find(std::string_view name) const {
    const Index value = small_integer(name);
    const Index found = value == none                      ? find_text(name)
                        : value < of_small_integer_.size() ? of_small_integer_[value]
                                                           : none;
    return found == none ? std::nullopt : std::optional(found);
  }

  [[nodiscard]] Index size() const { return static_cast<Index>(names_.size()); }
  [[nodiscard]] const std::string& operator[](Index i) const { return names_[i]; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// If all names are integers, orders them by value. Returns each old number's new one.
  std::vector<Index> order_integers();

  friend bool operator==(const Labels& x, const Labels& y) { return x.names_ == y.names_; }

 private:
  static constexpr Index none = -1;

  /// The value of a plainly written integer of up to seven digits, or none.
  [[gnu::always_inline]] static Index small_integer(std::string_view name) {
    if (name.empty() || name.size() > 7 || (name[0] == '0' && name.size() > 1)) return none;
    Index value = 0;
    for (const char c : name) {
      if (c < '0' || c > '9') return none;
      value = 10 * value + (c - '0');
    }
    return value;
  }
  [[nodiscard]] Index find_text(std::string_view name) const;
  Index add(std::string_view name);

  std::vector<std::string> names_;
  std::vector<Index> of_small_integer_;  // most big models number their states: no hashing
  TextMap<Index> of_text_;
};

/// The text with control codes spelt out, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// Users' text for a message: printable, in single quotes, and cut if it is long.
[[nodiscard]] std::string quoted_text(std::string_view text);

/// "'a', 'b', 'c' and 12 more", for a message.
[[nodiscard]] std::string name_some(const Labels& labels, std::span<const Index> chosen);

}  // namespace rloracle
