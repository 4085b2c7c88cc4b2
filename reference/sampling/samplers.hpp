#pragma once

#include <functional>
#include <span>

#include "rloracle/rules/experiment.hpp"
#include "rloracle/sampling/random_stream.hpp"

// The reference estimators. solvers/moments defines their rows, under the same names.
//
// An episode is cut once its later steps weigh less than 2^-60 in all. Where they keep their weight
// and the episode may never end, making the sampler throws DomainError.

namespace rloracle {

/// An episode that outlasts this throws LimitError.
inline constexpr std::size_t max_episode_steps = 100'000'000;

/// Fills one row. It may keep working memory, so each thread needs its own copy.
using Sampler = std::function<void(RandomStream& random, std::span<double> row)>;

[[nodiscard]] Sampler return_sampler(const Experiment& experiment);
[[nodiscard]] Sampler reinforce_sampler(const Experiment& experiment);

/// Each row is the mean of `batch` rows of `sampler`.
[[nodiscard]] Sampler batch_means(const Sampler& sampler, std::size_t batch);

/// Samples on all threads, and hands over whole rows in order, a block at a time. Row i draws from
/// RandomStream(seed, i).
void sample_rows(const Sampler& sampler, std::size_t width, std::size_t rows, std::uint64_t seed,
                 const std::function<void(std::span<const double>)>& take);

}  // namespace rloracle
