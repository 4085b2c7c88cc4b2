#pragma once

#include <span>
#include <string_view>

#include "rloracle/core/quantity.hpp"
#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/faults.hpp"
#include "rloracle/sampling/samplers.hpp"

namespace rloracle {

/// What the experiment's table is to an estimator.
enum class TableUse { none, baseline, initial_values, frozen_action_values };

/// An estimator that the mean test can judge. estimators.cpp lists them all.
struct Estimator {
  std::string_view name;
  Shape shape;
  Parts parts;
  TableUse table;
  Moments (*moments)(const Experiment&);
  Sampler (*sampler)(const Experiment&);
  /// About how many rounding errors can pile up in one value.
  double (*roundings)(const Experiment&);

  /// The experiment's columns, spelt out.
  [[nodiscard]] std::vector<Index> columns(const Experiment& experiment) const;
};

[[nodiscard]] std::span<const Estimator> estimators();
/// Throws InputError, listing the names, for an unknown one.
[[nodiscard]] Estimator estimator_named(std::string_view name);

/// The largest absolute reward plus the largest absolute entry of the table.
[[nodiscard]] Rational input_size(const Experiment& experiment);

/// v_π as a table, far closer than a double can tell.
[[nodiscard]] std::vector<Rational> value_baseline(const Experiment& experiment);

}  // namespace rloracle
