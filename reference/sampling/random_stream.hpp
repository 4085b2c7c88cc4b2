#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace rloracle {

/// Philox4x64-10 (Salmon et al., 2011). The draws depend on the seed and the run alone, so neither
/// threads nor platforms change them.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::uint64_t run) : seed_(seed), run_(run) {}

  std::uint64_t next() {
    if (left_ == 0) refill();
    return words_[--left_];
  }
  /// From 0 to count - 1.
  std::uint32_t below(std::uint32_t count) {
    return static_cast<std::uint32_t>(static_cast<__uint128_t>(next()) * count >> 64);
  }
  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  void refill();

  std::uint64_t seed_;
  std::uint64_t run_;
  std::uint64_t counter_ = 0;
  std::size_t left_ = 0;
  std::array<std::uint64_t, 16> words_;
};

}  // namespace rloracle
