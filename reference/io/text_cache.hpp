#pragma once

#include <array>
#include <cstring>
#include <optional>

#include "rloracle/core/hash_index.hpp"
#include "rloracle/core/labels.hpp"

namespace rloracle {

/// Remembers what each distinct text stands for. A file has few distinct numbers, so most are found
/// among the recent ones, by a few loads and without a loop over their characters.
class TextCache {
 public:
  [[gnu::always_inline]] std::optional<Index> find(std::string_view text) {
    const Key key = key_of(text);
    const std::uint64_t mix = (key.head * 0x9e3779b97f4a7c15 + key.tail) * 0xff51afd7ed558ccd;
    Slot& slot = recent_[mix >> (64 - slot_bits)];
    if (slot.key == key &&
        (text.size() <= sizeof(std::uint64_t) * 2 || text_of(slot.item) == text)) {
      return slot.value;
    }
    const std::optional<Index> item =
        by_hash_.find(TextHash{}(text), [&](Index k) { return text_of(k) == text; });
    if (!item) return std::nullopt;
    slot = {key, *item, values_[*item]};
    return slot.value;
  }

  template <class Compute>
  [[gnu::always_inline]] Index get(std::string_view text, Compute compute) {
    if (const std::optional<Index> known = find(text)) [[likely]] {
      return *known;
    }
    return add(text, compute());
  }

 private:
  static constexpr int slot_bits = 10;

  /// The two ends of a text, which may overlap. They settle any text that they cover.
  struct Key {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::size_t size = -1;

    friend bool operator==(const Key&, const Key&) = default;
  };
  struct Slot {
    Key key;
    Index item = 0;
    Index value = 0;
  };

  template <class Part>
  [[gnu::always_inline]] static Key ends_of(std::string_view text) {
    Part head = 0;
    Part tail = 0;
    std::memcpy(&head, &text.front(), sizeof(Part));
    std::memcpy(&tail, &text[text.size() - sizeof(Part)], sizeof(Part));
    return {head, tail, text.size()};
  }
  [[gnu::always_inline]] static Key key_of(std::string_view text) {
    if (text.size() >= 8) return ends_of<std::uint64_t>(text);
    if (text.size() >= 4) return ends_of<std::uint32_t>(text);
    if (text.size() >= 2) return ends_of<std::uint16_t>(text);
    return text.empty() ? Key{.size = 0} : ends_of<std::uint8_t>(text);
  }

  [[nodiscard]] std::string_view text_of(Index item) const {
    return std::string_view(texts_).substr(bounds_[item], bounds_[item + 1] - bounds_[item]);
  }
  Index add(std::string_view text, Index value) {
    by_hash_.add(TextHash{}(text), static_cast<Index>(values_.size()));
    bounds_.push_back(texts_.append(text).size());
    return values_.emplace_back(value);
  }

  /// End to end.
  std::string texts_;
  std::vector<std::size_t> bounds_ = {0};
  std::vector<Index> values_;
  HashIndex by_hash_;
  std::array<Slot, 1 << slot_bits> recent_{};
};

}  // namespace rloracle
