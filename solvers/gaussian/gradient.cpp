#include <cmath>

#include "rloracle/core/errors.hpp"
#include "rloracle/gaussian/algebra.hpp"
#include "rloracle/gaussian/lyapunov.hpp"
#include "rloracle/gaussian/regulator.hpp"

namespace rloracle::gaussian {
namespace {

/// The closed loop in y = (x, 1), in which offsets and means are one more column.
struct Loop {
  explicit Loop(const Regulator& task);

  Rational discount;
  Numbers deviation;
  /// R, made symmetric, and B.
  Rows action_cost;
  Rows control;
  /// The mean action less the target, y's mean successor, and the mean action's cost, all from y.
  Rows miss;
  Rows transition;
  Rows cost;
  /// The covariance that a step adds to y, and E[y y'] at the start.
  Rows noise;
  Rows start;
};

Loop::Loop(const Regulator& task)
    : discount(task.discount),
      deviation(task.deviation),
      action_cost(symmetric_part(task.action_cost)),
      control(task.control),
      miss(task.gain) {
  const std::size_t n = task.states();
  const std::size_t m = task.actions();
  control.emplace_back(m);
  for (std::size_t i = 0; i < m; ++i) miss[i].push_back(task.offset[i]);
  transition = product(control, miss);
  add_scaled(transition, 1, task.dynamics);
  transition[n][n] = 1;
  for (std::size_t i = 0; i < m; ++i) miss[i][n] -= task.target[i];
  cost = congruent(action_cost, miss);
  add_scaled(cost, 1, symmetric_part(task.state_cost));

  Rows exploration = transposed(control);
  for (std::size_t i = 0; i < m; ++i) {
    for (Rational& entry : exploration[i]) entry *= deviation[i];
  }
  noise = product(transposed(exploration), exploration);
  add_scaled(noise, 1, task.noise);
  Rows mean = {task.start_mean};
  mean[0].emplace_back(1);
  start = product(transposed(mean), mean);
  add_scaled(start, 1, task.start_covariance);
}

/// Adds the share of steps whose discounts sum to `weight` and whose discounted E[y y'] sum to
/// `moment`, if y'Py is the cost that follows them, up to a constant. The offset's derivative goes
/// into the gain's last column.
void add_steps(Gradient& sum, const Loop& loop, const Rational& weight, const Rows& moment,
               const Rows& p) {
  for (std::size_t i = 0; i < moment.size(); ++i) sum.objective -= dot(loop.cost[i], moment[i]);
  const Rows control = transposed(loop.control);
  const Rows pull = product(control, p);
  Rows slope = product(loop.action_cost, loop.miss);
  add_scaled(slope, loop.discount, product(pull, loop.transition));
  add_scaled(sum.gain, -2, product(slope, moment));
  for (std::size_t i = 0; i < loop.deviation.size(); ++i) {
    const Rational& own = loop.action_cost[i][i];
    sum.objective -= weight * own * loop.deviation[i] * loop.deviation[i];
    sum.deviation[i] -=
        2 * weight * loop.deviation[i] * (own + loop.discount * dot(pull[i], control[i]));
  }
}

void add_episode(Gradient& sum, const Loop& loop, std::size_t steps) {
  const std::size_t size = loop.cost.size();
  // By the number of steps that remain.
  std::vector<Rows> costs = {zeros(size, size)};
  while (costs.size() < steps) {
    Rows p = loop.cost;
    add_scaled(p, loop.discount, congruent(costs.back(), loop.transition));
    costs.push_back(std::move(p));
  }
  const Rows forward = transposed(loop.transition);
  Rows moment = loop.start;
  for (Rational weight = 1; !costs.empty(); costs.pop_back()) {
    add_steps(sum, loop, weight, moment, costs.back());
    weight *= loop.discount;
    Rows next = zeros(size, size);
    add_scaled(next, loop.discount, congruent(moment, forward));
    add_scaled(next, weight, loop.noise);
    moment = std::move(next);
  }
}

void add_endless_run(Gradient& sum, const Loop& loop) {
  if (loop.discount == 1) {
    throw DomainError(
        "exploration costs something at every step, so an endless run needs --gamma below 1; lower "
        "it, or give --horizon");
  }
  if (!is_stable(loop.transition, loop.discount)) {
    throw DomainError(
        "the loop is not stable: sqrt(gamma) (A + BK) has an eigenvalue on or outside the unit "
        "circle. "
        "The mean action is +Kx, so check the sign of --gain; or lower --gamma, or give --horizon");
  }
  const Rational weight = 1 / (1 - loop.discount);
  Rows inflow = loop.start;
  add_scaled(inflow, loop.discount * weight, loop.noise);
  add_steps(sum, loop, weight, *solve_lyapunov(transposed(loop.transition), loop.discount, inflow),
            *solve_lyapunov(loop.transition, loop.discount, loop.cost));
}

}  // namespace

Gradient gradient(const Regulator& task) {
  const auto size = static_cast<double>(task.states() + 1);
  const auto actions = static_cast<double>(task.actions());
  const double per_step = size * (size + actions) * (size + actions);
  if (task.horizon) {
    const auto steps = static_cast<double>(*task.horizon);
    require_affordable(task, steps * per_step, 4 * steps,
                       "shorten --horizon, use fewer dimensions");
  } else {
    require_affordable(task, per_step, 4 * size * size, "use fewer dimensions");
  }
  require_valid(task);
  const Loop loop(task);
  Gradient sum{.gain = zeros(task.actions(), task.states() + 1),
               .deviation = Numbers(task.actions())};
  task.horizon ? add_episode(sum, loop, *task.horizon) : add_endless_run(sum, loop);
  for (std::size_t i = 0; i < task.actions(); ++i) {
    sum.offset.push_back(sum.gain[i].back());
    sum.gain[i].pop_back();
    sum.log_deviation.push_back(task.deviation[i] * sum.deviation[i]);
  }
  return sum;
}

}  // namespace rloracle::gaussian
