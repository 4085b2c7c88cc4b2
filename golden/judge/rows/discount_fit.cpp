#include "rloracle/judge/rows/discount_fit.hpp"

#include <algorithm>
#include <cmath>

namespace rloracle {

DiscountedColumns fit_discount(
    std::vector<DiscountedColumns> known, std::span<const double> observed,
    const std::function<std::optional<std::vector<Hypothesis>>(double discount)>& columns_at) {
  constexpr int most_steps = 8;
  std::vector<double> scales;
  for (const Hypothesis& h : known.front().columns) scales.push_back(h.deviation + 2 * h.rounding);
  const auto misfit = [&](const DiscountedColumns& point) {
    double sum = 0;
    for (std::size_t i = 0; i < observed.size(); ++i) {
      sum += std::pow((observed[i] - point.columns[i].mean) / scales[i], 2);
    }
    return sum;
  };
  for (int step = 0; step < most_steps && known.size() > 1; ++step) {
    const DiscountedColumns best = std::ranges::min(known, {}, misfit);
    std::ranges::sort(known, {},
                      [&](const auto& point) { return std::abs(point.discount - best.discount); });
    const DiscountedColumns& neighbour = known[1];
    double along = 0;
    double length = 0;
    for (std::size_t i = 0; i < observed.size(); ++i) {
      const double slope = (neighbour.columns[i].mean - best.columns[i].mean) / scales[i];
      along += slope * (observed[i] - best.columns[i].mean) / scales[i];
      length += slope * slope;
    }
    const double proposed = best.discount + (neighbour.discount - best.discount) * along / length;
    if (!std::isfinite(proposed)) break;
    // Few digits keep the exact arithmetic short.
    const double discount = std::round(std::clamp(proposed, 0.0, 1.0) * 1e6) / 1e6;
    if (std::ranges::count(known, discount, &DiscountedColumns::discount) > 0) break;
    std::optional<std::vector<Hypothesis>> columns = columns_at(discount);
    if (!columns) break;
    known.push_back({discount, std::move(*columns)});
  }
  return std::ranges::min(known, {}, misfit);
}

}  // namespace rloracle
