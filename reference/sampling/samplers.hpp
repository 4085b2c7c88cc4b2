#pragma once

#include <functional>
#include <span>

#include "rloracle/rules/experiment.hpp"
#include "rloracle/sampling/random_stream.hpp"

// The reference estimators. solvers/moments defines their rows, under the same names.

namespace rloracle {

/// Fills one row. It may keep working memory, so each thread needs its own copy.
using Sampler = std::function<void(RandomStream& random, std::span<double> row)>;

/// Each row is the mean of `batch` rows of `sampler`.
[[nodiscard]] Sampler batch_means(const Sampler& sampler, std::size_t batch);

/// Samples on all threads, and hands over whole rows in order, a block at a time. Row i draws from
/// RandomStream(seed, i).
void sample_rows(const Sampler& sampler, std::size_t width, std::size_t rows, std::uint64_t seed,
                 const std::function<void(std::span<const double>)>& take);

}  // namespace rloracle
