#include "rloracle/vectors/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/ranges.h>

namespace rloracle::vectors {
namespace {

std::vector<std::size_t> position_of(std::size_t place, const std::vector<std::size_t>& shape) {
  std::vector<std::size_t> position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; place /= shape[axis]) {
    position[axis] = place % shape[axis];
  }
  return position;
}

bool has_shape(const Array& got, const Array& wanted) {
  return got.values.size() == wanted.values.size() &&
         (got.shape == wanted.shape || wanted.shape.empty());
}

/// The error as a share of the bound. Only faults have results that are not finite.
double error_share(double got, double wanted, double bound) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!std::isfinite(bound) || std::abs(wanted) > std::numeric_limits<float>::max()) return 0;
  if (!std::isfinite(got) || std::isnan(wanted)) {
    return !std::isfinite(got) && std::isnan(wanted) ? 0 : infinity;
  }
  return got == wanted ? 0 : std::abs(got - wanted) / bound;
}

}  // namespace

std::optional<Miss> Comparison::operator()(const std::vector<Expected>& expected, Storage storage,
                                           const Answer& answer) {
  if (answer.error) return Miss{.problem = Miss::exception, .message = *answer.error};
  if (answer.outputs.size() != outputs.size()) {
    std::vector<std::string_view> names;
    for (const std::size_t k : outputs) names.push_back(rule.outputs[k].name);
    return Miss{.problem = Miss::shape,
                .message = fmt::format("got {} result(s), wanted {}{}", answer.outputs.size(),
                                       fmt::join(names, ", "),
                                       answer.outputs.size() < names.size()
                                           ? "; the option outputs names those to check"
                                           : "")};
  }

  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Array& got = answer.outputs[k];
    const auto& [wanted, bounds, exact] = expected[outputs[k]];
    const Output& output = rule.outputs[outputs[k]];
    if (!has_shape(got, wanted)) {
      const std::string message = fmt::format(
          "got {} entries in the shape [{}], wanted [{}], which is {}", got.values.size(),
          fmt::join(got.shape, ", "), fmt::join(wanted.shape, ", "), axes_text(output.axes));
      return Miss{Miss::shape, {}, output.name, message};
    }
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      const double bound = bounds[i] * unit(storage);
      const double share = error_share(got.values[i], wanted.values[i], bound);
      largest_share = std::max(largest_share, share);
      if (share <= 1) continue;
      return Miss{std::isfinite(got.values[i]) ? Miss::value : Miss::not_finite,
                  {},
                  output.name,
                  "",
                  position_of(i, wanted.shape),
                  got.values[i],
                  wanted.values[i],
                  bound};
    }
  }
  return std::nullopt;
}

}  // namespace rloracle::vectors
