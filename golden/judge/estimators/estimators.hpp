#pragma once

#include <span>
#include <string_view>

#include "rloracle/core/quantity.hpp"
#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/faults.hpp"
#include "rloracle/sampling/samplers.hpp"

namespace rloracle {

/// What the experiment's table is to an estimator.
enum class TableUse {
  none,
  baseline,
  initial_values,
  initial_action_values,
  two_initial_tables,
  /// What targets bootstrap from, such as a critic.
  frozen_values,
  frozen_action_values,
  two_frozen_tables,
};

[[nodiscard]] constexpr bool is_frozen(TableUse use) { return use >= TableUse::frozen_values; }
[[nodiscard]] constexpr bool is_initial(TableUse use) {
  return use >= TableUse::initial_values && !is_frozen(use);
}
[[nodiscard]] constexpr bool by_action(TableUse use) {
  return use > TableUse::initial_values && use != TableUse::frozen_values;
}

/// The settings that an estimator takes, besides its table and the time limit.
namespace takes {
inline constexpr unsigned step_size = 1;
inline constexpr unsigned steps = 2;
inline constexpr unsigned n = 4;
inline constexpr unsigned lambda = 8;
inline constexpr unsigned epsilon = 16;
inline constexpr unsigned behaviour = 32;
inline constexpr unsigned group_size = 64;
/// Their number, and the entropy bonus.
inline constexpr unsigned rollouts = 256;
/// The clip, and the new policy.
inline constexpr unsigned clip = 512;
}  // namespace takes

/// An estimator that the mean test can judge.
struct Estimator {
  std::string_view name;
  Shape shape;
  Parts parts;
  TableUse table;
  Moments (*moments)(const Experiment&);
  Sampler (*sampler)(const Experiment&);
  /// About how many rounding errors can pile up in one value.
  double (*roundings)(const Experiment&);
  /// From namespace `takes`.
  unsigned settings = 0;
  /// The case that the model `probe` stands for.
  std::string_view probe = "probe-episodes";
  /// About how many terms of the inputs' size can cancel in one value, leaving their errors.
  double (*cancelling_terms)(const Experiment&) = [](const Experiment&) { return 1.0; };

  /// The experiment's columns, spelt out.
  [[nodiscard]] std::vector<Index> columns(const Experiment& experiment) const;
};

/// The declarations, each in the file of its name.
[[nodiscard]] std::span<const Estimator> episode_estimators();
[[nodiscard]] std::span<const Estimator> table_estimators();
[[nodiscard]] std::span<const Estimator> rollout_estimators();

[[nodiscard]] std::span<const Estimator> estimators();
/// Throws InputError, listing the names, for an unknown one.
[[nodiscard]] Estimator estimator_named(std::string_view name);

/// The largest absolute reward plus the largest absolute entry of the table.
[[nodiscard]] Rational input_size(const Experiment& experiment);

/// Far finer than a double can tell, at the scale of the experiment's inputs.
[[nodiscard]] Accuracy beyond_doubles(const Experiment& experiment);

/// The steps that count in a discounted sum. At γ = 1, rounding is biased only along a path without
/// chance, which visits no state twice.
[[nodiscard]] double effective_horizon(const Experiment& experiment);

/// v_π as a table, far closer than a double can tell.
[[nodiscard]] std::vector<Rational> value_baseline(const Experiment& experiment);

}  // namespace rloracle
