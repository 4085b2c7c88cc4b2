#include "rloracle/gaussian/algebra.hpp"

#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"

namespace rloracle::gaussian {

void require_affordable(const Regulator& task, double operations, double growth,
                        std::string_view remedy) {
  constexpr double most_work = 1e8;
  Integer common = 1;
  long magnitude = 0;
  const Rows lists = {task.target, task.start_mean, task.offset, task.deviation, {task.discount}};
  for (const Rows* rows : {&task.dynamics, &task.control, &task.state_cost, &task.action_cost,
                           &task.noise, &task.start_covariance, &task.gain, &lists}) {
    for (const Numbers& row : *rows) {
      for (const Rational& x : row) {
        common = lcm(common, denominator(x));
        magnitude = std::max(magnitude, magnitude_bits(x));
      }
    }
  }
  const double words = growth * static_cast<double>(bit_length(common) + magnitude) / 64;
  if (operations * (1 + std::pow(words, 1.4)) > most_work) {
    throw LimitError(fmt::format(
        "the exact fractions would take too long; {}, or write the numbers with fewer digits",
        remedy));
  }
}

}  // namespace rloracle::gaussian
