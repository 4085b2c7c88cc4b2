#pragma once

#include <random>
#include <set>

namespace rloracle {

/// The standard fixes this engine's output, so a seed gives one model on every platform.
class SeededDraws {
 public:
  explicit SeededDraws(int seed) : engine_(seed) {}

  /// From 0 to count - 1.
  int below(int count) { return static_cast<int>(engine_() % count); }

  /// So many different numbers below `count`, by Floyd's method.
  std::set<int> distinct(int wanted, int count) {
    std::set<int> chosen;
    for (int top = count - wanted; top < count; ++top) {
      if (!chosen.insert(below(top + 1)).second) chosen.insert(top);
    }
    return chosen;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace rloracle
