// On-policy rules over a window of [time, batch] steps.

#include <algorithm>
#include <utility>

#include "rloracle/rules/baselines.hpp"
#include "rloracle/rules/corrected_returns.hpp"
#include "rloracle/rules/tabular_learner.hpp"
#include "rloracle/vectors/windows.hpp"

namespace rloracle::fault {
constexpr Fault masked_step_in_recursion{
    .name = "masked-step-in-recursion",
    .remedy = "Skip masked steps: they add nothing, and the running sum passes through them.",
    .forms = {{"kept"}, {"value-zeroed"}, {"zeroed"}, {"ends-sum"}, {"ends-sum-bootstrapped"}}};
constexpr Fault nstep_first_flag{
    .name = "nstep-first-flag",
    .remedy = "Drop the bootstrap if the last step taken terminates, not only if the first does."};
}  // namespace rloracle::fault

namespace rloracle::vectors {
namespace {

Outputs compute_returns(const Call& call) {
  return {by_sequence(call, [&](const Steps& steps, const Lane& /*lane*/) {
    return discounted_returns<Number>(steps, call.discount(), call.variation());
  })};
}

Outputs compute_n_step(const Call& call) {
  const auto n = static_cast<std::size_t>(call.plain("n")[0]);
  const Number discount = call.discount();
  const bool always_n = call.form(fault::nstep_bootstrap_discount) == 3;
  const bool one_short = call.form(fault::nstep_bootstrap_discount) == 4;
  const bool first_flag = call.has(fault::nstep_first_flag);
  return {by_sequence(call, [&](const Steps& steps, const Lane& /*lane*/) {
    return tabulated(steps.size(), [&](std::size_t t) {
      if (!always_n && !one_short && !first_flag)
        return n_step_return(std::span(steps).subspan(t), n, discount, call.variation());
      Steps window;
      while (window.size() < n) {
        window.push_back(steps[t + window.size()]);
        if (ends_sum<Number>(steps, t + window.size() - 1, call.variation())) break;
      }
      if (first_flag) window.back().terminated = steps[t].terminated;
      // A window that was cut short still discounts its bootstrap n times.
      Number& next_value = window.back().next_value;
      for (std::size_t k = window.size(); always_n && k < n; ++k)
        next_value = discount * next_value;
      // The bootstrap is discounted only as often as the last reward.
      if (one_short && bootstraps(window.back(), call.variation())) {
        window.back().reward = window.back().reward + std::exchange(next_value, 0);
      }
      return n_step_return<Number>(window, n, discount, call.variation());
    });
  })};
}

/// GAE uses gamma twice, so it can also be left out of the errors alone, or of the trace.
std::vector<Forms> with_partial_discounts(std::vector<Forms> faults) {
  auto& labels = std::ranges::find(faults, &fault::wrong_discount, &Forms::fault)->labels;
  labels.insert(labels.end(), {"none-in-errors", "none-in-trace"});
  return faults;
}

Outputs compute_partly_discounted_gae(const Call& call, bool discounts_errors) {
  const Number gamma = call.number("gamma");
  const Number decay = discounts_errors ? call.number("lam") : gamma * call.number("lam");
  return {by_sequence(call, [&](Steps steps, const Lane& /*lane*/) {
    if (discounts_errors) {
      for (Step<Number>& step : steps) step.next_value = gamma * step.next_value;
    }
    return lambda_advantages<Number>(steps, 1, decay, call.variation());
  })};
}

Outputs compute_gae(const Call& call) {
  const std::size_t whole = wrong_discounts().labels.size();
  const std::size_t form = call.form(fault::wrong_discount);
  if (form > whole) return compute_partly_discounted_gae(call, form == whole + 2);
  return {by_sequence(call, [&](const Steps& steps, const Lane& /*lane*/) {
    return lambda_advantages<Number>(steps, call.discount(), call.number("lam"), call.variation());
  })};
}

Outputs compute_lambda_returns(const Call& call) {
  const Numbers advantages = compute_gae(call)[0];
  const Numbers values = call.numbers("values");
  return {tabulated(values.size(), [&](std::size_t i) { return values[i] + advantages[i]; })};
}

Outputs compute_masked_gae(const Call& call) {
  const Numbers rewards = call.numbers("rewards");
  const Numbers values = call.numbers("values");
  const std::vector<double>& mask = call.plain("mask");
  static constexpr const Fault& wrong = fault::masked_step_in_recursion;
  const bool keeps_value = call.variation().has(wrong["kept"], wrong["ends-sum-bootstrapped"]);
  const bool ends_sum = call.variation().has(wrong["ends-sum"], wrong["ends-sum-bootstrapped"]);
  return {by_lane(lanes_of(call.length('b'), call.length('k'), Along::rows), [&](const Lane& lane) {
    Steps steps;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < lane.size(); ++k) {
      const bool real = mask[lane[k]] != 0;
      if (!real && !call.has(wrong)) continue;
      const Number value = real || keeps_value ? values[lane[k]] : 0;
      if (!steps.empty()) {
        steps.back().next_value = value;
        steps.back().truncated = !real && ends_sum;
      }
      steps.push_back({value, real || !call.has(wrong["zeroed"]) ? rewards[lane[k]] : 0, 0});
      places.push_back(k);
    }
    const Numbers sums = lambda_advantages<Number>(steps, call.discount(), call.number("lam"));
    Numbers advantages(lane.size());
    for (std::size_t j = 0; j < places.size(); ++j) {
      if (mask[lane[places[j]]] != 0) advantages[places[j]] = sums[j];
    }
    return advantages;
  })};
}

Outputs compute_autoreset_loss(const Call& call) {
  const Number discount = call.discount();
  const std::size_t form = call.form(fault::autoreset_dummy_step);  // learnt from; only counted
  std::size_t rows = 0;
  const Numbers squares = by_sequence(call, [&](const Steps& steps, const Lane& /*lane*/) {
    return tabulated(steps.size(), [&](std::size_t t) {
      const bool filler = t > 0 && (steps[t - 1].terminated || steps[t - 1].truncated);
      if (!filler || form != 0) ++rows;
      const Number error = td_error(steps[t], discount, call.variation());
      return filler && form != 1 ? 0 : error * error;
    });
  });
  return {{total_of(squares) / static_cast<double>(rows)}};
}

}  // namespace

std::vector<Rule> return_rules() {
  const Input n{.name = "n", .kind = Kind::count, .choices = {2, 3, 1, 5, 40}};
  return {{"discounted_returns",
           "r + gamma G', where G' is the next value at a time limit and at the window's end",
           window_inputs({discount_input()}, false),
           {{"returns", "tb"}},
           window_faults(2),
           compute_returns,
           window_parts},
          {"n_step_targets",
           "up to n discounted rewards, plus gamma^m times the next value after the m steps taken",
           window_inputs({discount_input(), n}, false),
           {{"targets", "tb"}},
           window_faults(2, {{fault::nstep_bootstrap_discount, 4}, fault::nstep_first_flag}),
           compute_n_step,
           window_parts | part::n_steps},
          {"lambda_returns",
           "r + gamma ((1 - lam) V' + lam G'), which is the value plus the GAE",
           window_inputs({discount_input(), lambda_input()}),
           {{"returns", "tb"}},
           window_faults(4),
           compute_lambda_returns,
           window_parts},
          {"gae",
           "sum of (gamma lam)^k delta_(t+k), up to the end of the episode or of the window",
           window_inputs({discount_input(), lambda_input()}),
           {{"advantages", "tb"}},
           with_partial_discounts(window_faults(3)),
           compute_gae,
           window_parts},
          {"masked_gae",
           "the GAE of the tokens whose mask is true, the last of which terminates; 0 elsewhere",
           {{"rewards", "bk", Kind::reward},
            {"values", "bk", Kind::value},
            {"mask", "bk", Kind::mask},
            discount_input(),
            lambda_input()},
           {{"advantages", "bk"}},
           {{fault::masked_step_in_recursion, 5}, wrong_discounts()},
           compute_masked_gae},
          {"autoreset_td_loss",
           "the mean of delta^2 over the rows that do not follow a row with either flag",
           window_inputs({discount_input()}),
           {{"loss", ""}},
           {{fault::autoreset_dummy_step, 2},
            fault::truncation_as_termination,
            fault::terminal_bootstrapped,
            wrong_discounts()},
           compute_autoreset_loss,
           part::bootstrap}};
}

}  // namespace rloracle::vectors
