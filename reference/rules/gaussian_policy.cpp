#include "rloracle/rules/gaussian_policy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rloracle/core/elementary.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/rules/faults.hpp"

namespace rloracle::fault {
constexpr Fault action_not_detached{
    .name = "action-not-detached",
    .remedy = "Hold the action constant in its log density: draw it with sample(), not rsample()."};
constexpr Fault std_for_log_std{.name = "std-for-log-std",
                                .remedy =
                                    "The gradient in log sigma is sigma times that in sigma; say "
                                    "which the rows hold with --parameter."};
constexpr Fault dimensions_averaged{
    .name = "dimensions-averaged",
    .remedy = "Sum the log densities of an action's dimensions; do not average them."};
constexpr Fault gradient_negated{
    .name = "gradient-negated",
    .remedy = "Give the gradient of the return, which is minus that of the loss or the cost."};
}  // namespace rloracle::fault

namespace rloracle::gaussian {
namespace {

void require_length(std::string_view name, const Numbers& numbers, std::size_t length) {
  if (numbers.size() != length) {
    throw InputError(
        fmt::format("the {} needs {} numbers here, not {}", name, length, numbers.size()));
  }
}

void require_shape(std::string_view name, const Rows& rows, std::size_t height, std::size_t width) {
  if (rows.size() != height ||
      std::ranges::any_of(rows, [&](const Numbers& row) { return row.size() != width; })) {
    throw InputError(fmt::format("the {} must be a {} by {} matrix here", name, height, width));
  }
}

void require_covariance(std::string_view name, const Rows& rows, std::size_t size) {
  require_shape(name, rows, size, size);
  if (!sources_of(rows)) {
    throw InputError(
        fmt::format("the {} must be symmetric and positive semidefinite, exactly as written; round "
                    "it to a matrix that is",
                    name));
  }
}

/// What a program takes for the deviation, given σ.
enum class Reading { right, root, square, exponential };

/// In the draw of an action, and in the two terms of its log density.
struct Readings {
  Reading draw;
  Reading exponent;
  Reading normaliser;
};

Readings readings_of(const Variation& variation) {
  using enum Reading;
  using fault::std_as_variance;
  if (variation.has(std_as_variance["covariance"])) return {root, root, root};
  if (variation.has(std_as_variance["scale"])) return {square, square, square};
  if (variation.has(std_as_variance["exponentiated"]))
    return {exponential, exponential, exponential};
  if (variation.has(std_as_variance["draw"])) return {square, right, right};
  if (variation.has(std_as_variance["density"])) return {right, root, root};
  if (variation.has(std_as_variance["exponent"])) return {right, root, right};
  if (variation.has(std_as_variance["normaliser"])) return {right, right, root};
  return {right, right, right};
}

/// The variance that a reading gives, and the derivative of its log deviation in log σ.
std::pair<Rational, Rational> as_read(const Rational& sigma, Reading reading) {
  if (reading == Reading::right) return {sigma * sigma, 1};
  if (reading == Reading::root) return {sigma, fraction(1, 2)};
  if (reading == Reading::square) return {power(sigma, 4), 2};
  if (sigma > 20) throw LimitError("a deviation is exponentiated only up to 20");
  // Only a fault reads so, and 40 bits are far more than naming it needs.
  return {exponential(Rational(2 * sigma), 40).lower, sigma};
}

}  // namespace

Regulator bandit(Numbers target, Rows cost, Numbers mean, Numbers deviation) {
  return {.action_cost = std::move(cost),
          .target = std::move(target),
          .gain = Rows(deviation.size()),
          .offset = std::move(mean),
          .deviation = std::move(deviation),
          .horizon = 1};
}

void require_valid(const Regulator& task) {
  const std::size_t n = task.states();
  const std::size_t m = task.actions();
  if (m == 0 || std::ranges::min(task.deviation) <= 0) {
    throw InputError("each dimension of the action needs a standard deviation above 0");
  }
  if (task.discount < 0 || task.discount > 1) throw InputError("the discount must be from 0 to 1");
  if (task.horizon == 0) throw InputError("the horizon must be at least one step");
  require_shape("dynamics", task.dynamics, n, n);
  require_shape("control", task.control, n, m);
  require_shape("state cost", task.state_cost, n, n);
  require_shape("action cost", task.action_cost, m, m);
  require_shape("gain", task.gain, m, n);
  require_length("target", task.target, m);
  require_length("offset", task.offset, m);
  require_length("start mean", task.start_mean, n);
  require_covariance("noise covariance", task.noise, n);
  require_covariance("start covariance", task.start_covariance, n);
}

std::optional<std::vector<Source>> sources_of(Rows covariance) {
  std::vector<Source> sources;
  for (std::size_t k = 0; k < covariance.size(); ++k) {
    const Numbers top = covariance[k];
    for (std::size_t i = k; i < top.size(); ++i) {
      if (top[k] < 0 || top[i] != covariance[i][k] || (top[k] == 0 && top[i] != 0))
        return std::nullopt;
    }
    if (top[k] == 0) continue;
    Source& source = sources.emplace_back(Source{Numbers(top.size()), top[k]});
    for (std::size_t i = k; i < top.size(); ++i) {
      source.direction[i] = top[i] / top[k];
      for (std::size_t j = k; j < top.size(); ++j) covariance[i][j] -= source.direction[i] * top[j];
    }
  }
  return sources;
}

std::vector<Score> scores_of(const Regulator& task, const Reinforce& rule) {
  const Variation& variation = rule.variation;
  const auto [draw, exponent, normaliser] = readings_of(variation);
  const Rational scale = fraction(variation.has(fault::gradient_negated) ? -1 : 1,
                                  variation.has(fault::dimensions_averaged) ? task.actions() : 1);
  std::vector<Score> scores;
  for (const Rational& sigma : task.deviation) {
    const auto [variance, slope] = as_read(sigma, exponent);
    // Through the action, e²/σ² is the square of the raw noise and has no gradient.
    const Rational precision = variation.has(fault::action_not_detached) ? 0 : 1 / variance;
    const Rational per_unit =
        rule.in_deviation != variation.has(fault::std_for_log_std) ? scale / sigma : scale;
    scores.push_back({.variance = as_read(sigma, draw).first,
                      .linear = scale * precision,
                      .square = per_unit * slope * precision,
                      .constant = per_unit * as_read(sigma, normaliser).second});
  }
  return scores;
}

std::vector<Weight> weights_of(const Regulator& task, const Reinforce& rule) {
  if (!task.horizon) throw DomainError("a row is one whole episode; give --horizon");
  const std::size_t steps = *task.horizon;
  if (steps > most_row_steps) {
    throw LimitError(fmt::format("a row is made from at most {} steps, not {}; shorten --horizon",
                                 most_row_steps, steps));
  }
  const Variation& variation = rule.variation;
  const std::size_t delay = variation.has(fault::reward_shifted) ? 1 : 0;
  std::vector<Weight> weights(steps, {Numbers(steps)});
  Weight total{Numbers(steps)};
  for (std::size_t t = 0; t < steps; ++t) {
    const std::size_t first = variation.has(fault::whole_episode_return) ? 0 : t;
    Rational factor =
        variation.has(fault::gamma_t_dropped) ? 1 : power(task.discount, static_cast<long>(first));
    weights[t].constant = -factor * rule.baseline;
    total.constant += weights[t].constant;
    for (std::size_t u = first; u < steps; ++u, factor *= task.discount) {
      if (u < delay) continue;
      weights[t].of_reward[u - delay] = factor;
      total.of_reward[u - delay] += factor;
    }
  }
  if (variation.has(fault::samples_cross_paired)) std::ranges::fill(weights, total);
  return weights;
}

std::vector<Column> columns_of(const Regulator& task, const Reinforce& rule) {
  const std::size_t n = task.states();
  std::vector<Column> columns;
  for (std::size_t i = 0; i < task.actions(); ++i) {
    for (std::size_t j = 0; j < n; ++j) columns.push_back({i, j, fmt::format("gain:{}:{}", i, j)});
  }
  for (std::size_t i = 0; rule.has_offset && i < task.actions(); ++i) {
    columns.push_back({i, n, fmt::format("{}:{}", n == 0 ? "mean" : "offset", i)});
  }
  for (std::size_t i = 0; i < task.actions(); ++i) {
    columns.push_back({i, {}, fmt::format("{}:{}", rule.in_deviation ? "std" : "log_std", i)});
  }
  return columns;
}

Faults reinforce_faults(const Regulator& task) {
  Faults faults = {&fault::std_as_variance, &fault::action_not_detached, &fault::std_for_log_std,
                   &fault::dimensions_averaged, &fault::gradient_negated};
  if (task.states() == 0) return faults;
  faults.insert(faults.end(),
                {&fault::reward_shifted, &fault::gamma_t_dropped, &fault::whole_episode_return,
                 &fault::samples_cross_paired, &fault::wrong_discount});
  return faults;
}

}  // namespace rloracle::gaussian
