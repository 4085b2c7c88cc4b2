#pragma once

#include <functional>

#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/vectors/rule.hpp"

// What the rules over a window of [time, batch] steps share: their arguments, and the ways in which
// faulty code misreads the steps.

namespace rloracle::vectors {

using Steps = std::vector<Step<Number>>;
using Lane = std::vector<std::size_t>;
using SequenceWork = std::function<Numbers(const Steps&, const Lane&)>;

/// Puts together work(steps, lane) for each sequence of the batch, as the call's faults read it.
[[nodiscard]] Numbers by_sequence(const Call& call, const SequenceWork& work);
[[nodiscard]] Numbers by_sequence(const Call& call, const Numbers& values,
                                  const Numbers& next_values, const SequenceWork& work);

[[nodiscard]] Input lambda_input();
[[nodiscard]] std::vector<Input> window_inputs(const std::vector<Input>& more,
                                               bool reads_values = true);

inline constexpr Parts window_parts = part::streamed_bootstrap | part::lookahead;
[[nodiscard]] Forms shifted_flags();
[[nodiscard]] Forms shifted_rewards();
/// `crossings` counts the forms of return-crosses-episode.
[[nodiscard]] std::vector<Forms> window_faults(std::size_t crossings,
                                               const std::vector<Forms>& more = {});

}  // namespace rloracle::vectors
