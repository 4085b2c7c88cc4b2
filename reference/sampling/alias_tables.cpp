#include "rloracle/sampling/alias_tables.hpp"

namespace rloracle {

AliasTables::Range AliasTables::add(std::span<const Rational> probabilities) {
  const Range range{static_cast<Index>(cells_.size()), static_cast<Index>(probabilities.size())};
  std::vector<Rational> mass;
  std::vector<Index> light;
  std::vector<Index> heavy;
  for (Index i = 0; i < range.count; ++i) {
    cells_.push_back({0, {range.first + i, range.first + i}});
    mass.push_back(probabilities[i] * range.count);
    (mass[i] < 1 ? light : heavy).push_back(i);
  }
  // The masses average exactly 1, so a heavy item remains while a light one does.
  const Rational words = power(2, 64);
  while (!light.empty()) {
    const Index filled = light.back();
    const Index donor = heavy.back();
    light.pop_back();
    Cell& cell = cells_[range.first + filled];
    cell.threshold = static_cast<std::uint64_t>(round_down(mass[filled] * words));
    cell.items[1] = range.first + donor;
    mass[donor] -= 1 - mass[filled];
    if (mass[donor] < 1) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
  return range;
}

}  // namespace rloracle
