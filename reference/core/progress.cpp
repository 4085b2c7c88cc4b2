#include "rloracle/core/progress.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace rloracle {
namespace {

constexpr std::chrono::milliseconds report_interval{100};

thread_local ProgressObserver current_observer;
thread_local std::chrono::steady_clock::time_point next_report;

}  // namespace

ProgressScope::ProgressScope(ProgressObserver observer)
    : outer_(std::exchange(current_observer, std::move(observer))) {
  next_report = std::chrono::steady_clock::now() + report_interval;
}

ProgressScope::~ProgressScope() { current_observer = std::move(outer_); }

void report_progress(std::string_view stage, double done, double total) {
  if (!current_observer) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_report) return;
  next_report = now + report_interval;
  current_observer(stage, total > 0 ? std::clamp(done / total, 0.0, 1.0) : 0.0);
}

}  // namespace rloracle
