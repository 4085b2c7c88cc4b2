#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace rloracle {

/// Calls body(begin, end) on the consecutive pieces of [0, count), each `piece` long but for the
/// last. The pieces do not depend on the number of threads. An exception reaches the caller.
void parallel_for(std::size_t count, std::size_t piece,
                  const std::function<void(std::size_t, std::size_t)>& body);

/// One job at a time that a free thread, if there is one, runs beside its owner's work.
class SideJob {
 public:
  SideJob();
  /// Waits, and drops any exception.
  ~SideJob();

  /// The job before must have been waited for.
  void start(std::function<void()> job);
  /// The job's exception reaches the caller.
  void wait();

 private:
  struct Running;
  std::unique_ptr<Running> running_;
  bool is_started_ = false;
};

/// How many threads parallel_for may use now.
[[nodiscard]] std::size_t thread_count();

/// Limits the library's threads while it lives.
class ThreadLimit {
 public:
  explicit ThreadLimit(std::size_t threads);

 private:
  std::shared_ptr<void> control_;
};

}  // namespace rloracle
