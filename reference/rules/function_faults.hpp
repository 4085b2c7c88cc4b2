#pragma once

#include "rloracle/rules/faults.hpp"

namespace rloracle {

/// Faults and conventions of single formulas, which no learner or estimator has a form of.
[[nodiscard]] std::span<const Fault> function_faults();

/// Any fault, of a formula, a learner or an estimator.
[[nodiscard]] const Fault& declared_fault(std::string_view name);

}  // namespace rloracle
