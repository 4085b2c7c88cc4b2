#pragma once

#include <functional>
#include <string_view>

namespace rloracle {

/// Hears of long work: what is being done, and the share of it that is finished. It may throw to
/// stop the work.
using ProgressObserver = std::function<void(std::string_view stage, double share)>;

/// Sends the progress of the calling thread's work to `observer` while it lives.
class ProgressScope {
 public:
  explicit ProgressScope(ProgressObserver observer);
  ~ProgressScope();
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;

 private:
  ProgressObserver outer_;
};

/// Cheap enough to call every few microseconds; the observer hears ten calls a second at most.
void report_progress(std::string_view stage, double done, double total);

}  // namespace rloracle
