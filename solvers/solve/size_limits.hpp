#pragma once

#include <unistd.h>

#include "rloracle/linear/solve.hpp"

// Sizes of exact answers, as bits of denominator summed over the states.
namespace rloracle {

/// Each bit stands for about 20 more in q, in lowest terms and in text.
[[nodiscard]] inline double size_that_fits_memory() {
  return 8.0 / 20 * static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
}

[[noreturn]] inline void refuse_exact_answer() {
  throw LimitError(
      "the exact answer would not fit in memory; ask for proven digits with --digits N");
}

}  // namespace rloracle
