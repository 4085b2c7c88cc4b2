#pragma once

#include <array>
#include <cstring>
#include <optional>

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
    if (slot.key == key && (text.size() <= sizeof(std::uint64_t) * 2 || *slot.text == text)) {
      return slot.value;
    }
    const auto place = known_.find(text);
    if (place == known_.end()) return std::nullopt;
    slot = {key, &place->first, place->second};
    return slot.value;
  }

  template <class Compute>
  [[gnu::always_inline]] Index get(std::string_view text, Compute compute) {
    if (const std::optional<Index> known = find(text)) [[likely]] {
      return *known;
    }
    return known_.emplace(text, compute()).first->second;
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
    const std::string* text = nullptr;
    Index value = 0;
  };

  template <class Part>
  [[gnu::always_inline]] static Key ends_of(std::string_view text) {
    Part head = 0;
    Part tail = 0;
    std::memcpy(&head, text.data(), sizeof(Part));
    std::memcpy(&tail, text.data() + text.size() - sizeof(Part), sizeof(Part));
    return {head, tail, text.size()};
  }
  [[gnu::always_inline]] static Key key_of(std::string_view text) {
    if (text.size() >= 8) return ends_of<std::uint64_t>(text);
    if (text.size() >= 4) return ends_of<std::uint32_t>(text);
    if (text.size() >= 2) return ends_of<std::uint16_t>(text);
    return text.empty() ? Key{.size = 0} : ends_of<std::uint8_t>(text);
  }

  TextMap<Index> known_;
  std::array<Slot, 1 << slot_bits> recent_{};
};

}  // namespace rloracle
