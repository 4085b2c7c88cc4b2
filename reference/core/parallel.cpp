#include "rloracle/core/parallel.hpp"

#include <algorithm>

#include <tbb/global_control.h>
#ifdef __SANITIZE_THREAD__
#include <future>
#include <vector>
#else
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

namespace rloracle {
namespace {

template <class Run>
void run_on_threads(std::size_t pieces, const Run& run) {
#ifdef __SANITIZE_THREAD__
  // The sanitizer cannot see how oneTBB hands work over. Here nothing orders neighbouring pieces,
  // so a race between them shows whatever the timing.
  const std::size_t threads = std::min(thread_count(), pieces);
  const auto run_share = [&](std::size_t first) {
    for (std::size_t k = first; k < pieces; k += threads) run(k);
  };
  std::vector<std::future<void>> others;
  for (std::size_t first = 1; first < threads; ++first) {
    others.push_back(std::async(std::launch::async, run_share, first));
  }
  run_share(0);
  for (std::future<void>& other : others) other.get();
#else
  // Without its own context, a nested loop would return half done when an outer piece throws.
  // Without isolation, its caller could start an outer piece, which overwrites thread_local values.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, pieces, run, context); });
#endif
}

}  // namespace

void parallel_for(std::size_t count, std::size_t piece,
                  const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t pieces = (count + piece - 1) / piece;
  const auto run = [&](std::size_t k) { body(k * piece, std::min(count, (k + 1) * piece)); };
  if (pieces == 1) {
    run(0);
  } else if (pieces > 1) {
    run_on_threads(pieces, run);
  }
}

std::size_t thread_count() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

ThreadLimit::ThreadLimit(std::size_t threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                                     threads)) {}

}  // namespace rloracle
