#include "rloracle/sampling/samplers.hpp"

#include <algorithm>

#include "rloracle/core/parallel.hpp"
#include "rloracle/core/progress.hpp"

namespace rloracle {

Sampler batch_means(const Sampler& sampler, std::size_t batch) {
  if (batch == 1) return sampler;
  return [sampler, batch, one = std::vector<double>()](RandomStream& random,
                                                       std::span<double> row) mutable {
    one.resize(row.size());
    std::ranges::fill(row, 0);
    for (std::size_t k = 0; k < batch; ++k) {
      sampler(random, one);
      for (std::size_t i = 0; i < row.size(); ++i) row[i] += one[i];
    }
    for (double& sum : row) sum /= static_cast<double>(batch);
  };
}

void sample_rows(const Sampler& sampler, std::size_t width, std::size_t rows, std::uint64_t seed,
                 const std::function<void(std::span<const double>)>& take) {
  const std::size_t block_rows = std::clamp<std::size_t>((1 << 20) / width, 1, 1 << 14);
  std::vector<double> block;
  for (std::size_t first = 0; first < rows; first += block_rows) {
    const std::size_t count = std::min(block_rows, rows - first);
    block.resize(count * width);
    parallel_for(count, count / (4 * thread_count()) + 1, [&](std::size_t begin, std::size_t end) {
      const Sampler own = sampler;  // NOLINT(performance-unnecessary-copy-initialization)
      for (std::size_t row = begin; row < end; ++row) {
        RandomStream random(seed, first + row);
        own(random, std::span(block).subspan(row * width, width));
      }
    });
    take(block);
    report_progress("sampling", static_cast<double>(first + count), static_cast<double>(rows));
  }
}

}  // namespace rloracle
