#include "rloracle/core/parallel.hpp"

#include <algorithm>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

namespace rloracle {

void parallel_for(std::size_t count, std::size_t piece,
                  const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t pieces = (count + piece - 1) / piece;
  const auto run = [&](std::size_t k) { body(k * piece, std::min(count, (k + 1) * piece)); };
  if (pieces == 1) {
    run(0);
  } else if (pieces > 1) {
    tbb::parallel_for(std::size_t{0}, pieces, run);
  }
}

std::size_t thread_count() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

ThreadLimit::ThreadLimit(std::size_t threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                                     threads)) {}

}  // namespace rloracle
