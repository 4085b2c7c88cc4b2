#pragma once

// The arguments of the commands that run or judge a learner.

#include "rloracle/cli/subject.hpp"

namespace rloracle::cli {

/// The settings that only step-by-step learners have.
[[nodiscard]] std::vector<Parameter> learner_parameters();
/// The names of the settings that only DQN has.
[[nodiscard]] std::vector<std::string> minibatch_options();
/// --loss and --delta.
[[nodiscard]] std::vector<Parameter> loss_parameters();
/// The δ of the Huber loss, or nothing for the squared loss, which is the default.
[[nodiscard]] std::optional<Rational> huber_delta_argument(const Arguments& arguments);

/// With the settings and the declared conventions; the tables are those of `given` or of the probe.
/// Throws InputError for a setting that the learner does not have.
[[nodiscard]] Experiment learner_experiment_argument(const Arguments& arguments,
                                                     const Subject& subject, const Learner& learner,
                                                     const Settings& given);

}  // namespace rloracle::cli
