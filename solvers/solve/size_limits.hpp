#pragma once

#include <unistd.h>

#include "rloracle/core/errors.hpp"

// Sizes of exact answers, as bits of denominator summed over the states.
namespace rloracle {

/// Up to this an answer is exact by default: about 6 MB of text for v, and a fraction of a second.
inline constexpr double modest_size = 1e7;

/// Each bit stands for about 20 more in q, in lowest terms and in text.
[[nodiscard]] inline double size_that_fits_memory() {
  return 8.0 / 20 * static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
}

[[noreturn]] inline void refuse_exact_answer() {
  throw LimitError(
      "the exact answer would not fit in memory; ask for proven digits with --digits N");
}

}  // namespace rloracle
