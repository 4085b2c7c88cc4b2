#pragma once

#include <vector>

#include "rloracle/rules/faults.hpp"
#include "rloracle/statistics/verdict.hpp"

namespace rloracle {

/// What every check concludes.
struct Judgement {
  Verdict verdict = Verdict::inconclusive;
  /// After FAIL, the one known fault that the evidence is consistent with, if exactly one is.
  const Fault* cause = nullptr;
  /// The discount that goes with the cause.
  double cause_discount = 0;
  /// Known faults that the evidence contradicts.
  std::vector<const Fault*> excluded;
  std::vector<const Fault*> not_excluded;
  /// Known faults that could change nothing here, whatever the evidence.
  std::vector<const Fault*> without_effect;
};

}  // namespace rloracle
