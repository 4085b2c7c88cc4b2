#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "rloracle/statistics/mean_test.hpp"

namespace rloracle {

/// An estimator's columns under one discount.
struct DiscountedColumns {
  double discount;
  std::vector<Hypothesis> columns;
};

/// A discount from 0 to 1 whose means lie near `observed`, by secant steps from those that are
/// `known`. It calls `columns_at` a few times; that returns nothing where there are no moments.
[[nodiscard]] DiscountedColumns fit_discount(
    std::vector<DiscountedColumns> known, std::span<const double> observed,
    const std::function<std::optional<std::vector<Hypothesis>>(double discount)>& columns_at);

}  // namespace rloracle
