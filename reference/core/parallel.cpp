#include "rloracle/core/parallel.hpp"

#include <algorithm>
#include <utility>

#include <tbb/global_control.h>
#ifdef __SANITIZE_THREAD__
#include <future>
#include <vector>
#else
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>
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

#ifdef __SANITIZE_THREAD__
struct SideJob::Running {
  std::future<void> result;
  void run(std::function<void()> job) { result = std::async(std::launch::async, std::move(job)); }
  void wait() { result.get(); }
};
#else
/// With an arena and a context of its own, its owner neither runs other tasks while it waits nor
/// finds the job cancelled along with them.
struct SideJob::Running {
  tbb::task_arena arena{2};
  tbb::task_group_context context{tbb::task_group_context::isolated};
  tbb::task_group group{context};
  void run(std::function<void()> job) {
    arena.execute([&] { group.run(std::move(job)); });
  }
  void wait() {
    arena.execute([&] { group.wait(); });
  }
};
#endif

SideJob::SideJob() = default;

SideJob::~SideJob() {
  try {
    wait();
  } catch (...) {  // NOLINT(bugprone-empty-catch): nobody is left to want its result
  }
}

void SideJob::start(std::function<void()> job) {
  if (thread_count() == 1) return job();
  if (!running_) running_ = std::make_unique<Running>();
  running_->run(std::move(job));
  is_started_ = true;
}

void SideJob::wait() {
  if (std::exchange(is_started_, false)) running_->wait();
}

std::size_t thread_count() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

ThreadLimit::ThreadLimit(std::size_t threads)
    : control_(std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                                     threads)) {}

}  // namespace rloracle
