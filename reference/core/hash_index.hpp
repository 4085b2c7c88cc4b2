#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "rloracle/core/numbers.hpp"

namespace rloracle {

/// Finds numbered items, which their owner stores, by their hashes. It is one flat array, since on
/// a model with a million distinct numbers a map's nodes would take a third of the time.
class HashIndex {
 public:
  /// The item of this hash for which is_it(item) holds.
  template <class IsIt>
  [[nodiscard]] std::optional<Index> find(std::size_t hash, const IsIt& is_it) const {
    if (slots_.empty()) return std::nullopt;
    const std::uint32_t mark = mark_of(hash);
    for (std::size_t k = within(mark); slots_[k].item != none; k = within(k + 1)) {
      if (slots_[k].mark == mark && is_it(slots_[k].item)) return slots_[k].item;
    }
    return std::nullopt;
  }

  void add(std::size_t hash, Index item) {
    if (2 * ++count_ > slots_.size()) {
      const std::size_t size = std::max<std::size_t>(2 * slots_.size(), 8);
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
        if (slot.item != none) place(slot);
      }
    }
    place({mark_of(hash), item});
  }

 private:
  static constexpr Index none = -1;

  struct Slot {
    std::uint32_t mark = 0;
    Index item = none;
  };

  static std::uint32_t mark_of(std::uint64_t hash) {
    return static_cast<std::uint32_t>((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32);
  }
  /// The size is a power of two.
  [[nodiscard]] std::size_t within(std::size_t k) const { return k & (slots_.size() - 1); }

  void place(const Slot& slot) {
    std::size_t k = within(slot.mark);
    while (slots_[k].item != none) k = within(k + 1);
    slots_[k] = slot;
  }

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace rloracle
