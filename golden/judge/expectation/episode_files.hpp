#pragma once

#include "rloracle/core/model.hpp"
#include "rloracle/io/output_file.hpp"
#include "rloracle/judge/expectation/expectation.hpp"

// The list of episodes that goes out, and the estimates that come back; docs/episodes.md has both.

namespace rloracle {

/// One line for each step of each episode of each row.
void write_episode_table(Sink& sink, const ExpectationCheck& check);
/// Also holds the settings that an estimator needs.
void write_episode_json(Sink& sink, const ExpectationCheck& check);

/// The rows of the file, one after another. Where its header names states or pairs, they become the
/// experiment's columns.
[[nodiscard]] std::vector<double> read_estimates(const std::string& path,
                                                 const Estimator& estimator, Experiment& experiment,
                                                 Notices& notices);

}  // namespace rloracle
