#pragma once

#include <algorithm>

#include <sys/resource.h>
#include <unistd.h>

#include "rloracle/linear/solve.hpp"

// Sizes of exact answers, as bits of denominator summed over the states.
namespace rloracle {

[[nodiscard]] inline double usable_bytes() {
  rlimit allowed{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &allowed);
  const rlim_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  return static_cast<double>(std::min(installed, allowed.rlim_cur));
}

/// Each bit stands for about 20 more in q, in lowest terms and in text.
[[nodiscard]] inline double size_that_fits_memory() { return 8.0 / 20 * usable_bytes(); }

[[noreturn]] inline void refuse_exact_answer() {
  throw LimitError(
      "the exact answer would not fit in memory, or would take too long; ask for proven digits "
      "with --digits N");
}

}  // namespace rloracle
