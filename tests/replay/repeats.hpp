#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace rloracle::testing {

/// The seeds of each trial. docs/replay.md gives its figures for a larger RLORACLE_SEEDS.
inline std::uint64_t seed_count(std::uint64_t quick) {
  const char* asked = std::getenv("RLORACLE_SEEDS");
  return asked != nullptr ? std::stoull(asked) : quick;
}

}  // namespace rloracle::testing
