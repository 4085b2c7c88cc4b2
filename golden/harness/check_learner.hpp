#pragma once

#include <functional>

#include "rloracle/harness/trial.hpp"

namespace rloracle {

/// Learns in `env` as `env.task` says, with its own random choices drawn from `seed`. Returns the
/// final table, followed by any second one, or its estimates; laid out as in a Task.
using LearnerFunction = std::function<std::vector<double>(Env& env, std::uint64_t seed)>;

/// Give either `learner` or `estimator`. The names are those of the command line.
struct LearnerOptions {
  /// Judges every update by replay, as for "q-learning".
  std::string learner;
  /// Judges the mean of what runs return, as for "td0" or "reinforce".
  std::string estimator;
  /// By default, the probe for that learner or estimator.
  std::optional<Model> model;
  /// In place of the model's own.
  std::optional<Rational> gamma;
  Settings settings;
  bool per_visit = false;
  std::vector<std::string> conventions;
  Precision precision = Precision::float32;
  std::optional<double> tolerance;
  ErrorRates rates;
  /// The most runs to judge.
  std::optional<std::size_t> budget;
  std::uint64_t seed = 0;
};

/// Runs the learner, on the calling thread, until there is a verdict or the budget is spent. After
/// FAIL it goes on while a cause could still be named. Throws InputError if the runs are not made
/// as the task says; what the function throws reaches the caller.
[[nodiscard]] LearnerReport check_learner(const LearnerFunction& function,
                                          const LearnerOptions& options);

}  // namespace rloracle
