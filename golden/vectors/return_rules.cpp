// Rules over a window of [time, batch] steps.

#include <algorithm>
#include <optional>
#include <utility>

#include "rloracle/rules/baselines.hpp"
#include "rloracle/rules/corrected_returns.hpp"
#include "rloracle/rules/tabular_learner.hpp"
#include "rloracle/vectors/rule.hpp"

namespace rloracle::fault {
constexpr Fault masked_step_in_recursion{
    .name = "masked-step-in-recursion",
    .remedy = "Skip masked steps: they add nothing, and the running sum passes through them.",
    .forms = {{"kept"}, {"value-zeroed"}, {"zeroed"}, {"ends-sum"}, {"ends-sum-bootstrapped"}}};
constexpr Fault nstep_first_flag{
    .name = "nstep-first-flag",
    .remedy = "Drop the bootstrap if the last step taken terminates, not only if the first does."};
constexpr Fault retrace_ratio_wrong_step{
    .name = "retrace-ratio-wrong-step",
    .remedy = "Cut the trace by the ratio of the next action, not of the step's own."};
constexpr Fault ratio_not_clipped{.name = "ratio-not-clipped",
                                  .remedy = "Cap each ratio at its own threshold.",
                                  .forms = {{"rho"}, {"c"}, {"both"}}};
}  // namespace rloracle::fault

namespace rloracle::vectors {
namespace {

using Steps = std::vector<Step<Number>>;
using Lane = std::vector<std::size_t>;

/// An array can be shifted either way, and its open end left empty, wrapped or repeated.
constexpr std::size_t shifts = 6;

std::optional<std::size_t> shifted(std::size_t t, std::size_t length, std::size_t shift) {
  const bool back = shift % 2 == 0;
  const std::size_t neighbour = (back ? t + length - 1 : t + 1) % length;
  if (t != (back ? 0 : length - 1) || shift / 2 == 1) return neighbour;
  return shift / 2 == 0 ? std::nullopt : std::optional(t);
}

/// Shifts one flag or both, for the bootstrap and the sum, for the sum, or for the bootstrap.
constexpr std::size_t flag_shifts = shifts * 2 * 3;

void shift_flags(Step<Number>& step, const Steps& given, std::size_t t, std::size_t form) {
  const auto from = shifted(t, given.size(), form % shifts);
  const bool terminated = from && given[*from].terminated;
  const bool truncated = form / shifts % 2 == 0 ? step.truncated : from && given[*from].truncated;
  const std::size_t use = form / shifts / 2;
  const bool bootstrapping = !(use == 1 ? step.terminated : terminated);
  const bool ending = use == 2 ? step.terminated || step.truncated : terminated || truncated;
  if (!bootstrapping) step.next_value = 0;
  step.terminated = ending && !bootstrapping;
  step.truncated = ending && bootstrapping;
}

/// The steps as faulty code sees them. What Variation can express is left to the rules.
Steps as_misread(const Call& call, const Steps& given) {
  const std::size_t reward_form = call.form(fault::reward_shifted);
  const std::size_t current_form = call.form(fault::bootstrap_from_current_state);
  const std::size_t terminal_form = call.form(fault::terminal_bootstrapped);
  const std::size_t crossing_form = call.form(fault::return_crosses_episode);
  const std::size_t flag_form = call.form(fault::done_flag_off_by_one);
  const std::size_t reset_form = call.form(fault::bootstrap_from_reset_observation);
  Steps steps = given;
  for (std::size_t t = 0; t < steps.size(); ++t) {
    Step<Number>& step = steps[t];
    const bool last = t + 1 == steps.size();
    step.follows_termination = t > 0 && given[t - 1].terminated;
    if (reward_form == 1) {
      const bool first = t == 0 || given[t - 1].terminated || given[t - 1].truncated;
      step.reward = first ? 0 : given[t - 1].reward;
    } else if (reward_form > 1) {
      const auto from = shifted(t, steps.size(), reward_form - 2);
      step.reward = from ? given[*from].reward : 0;
    }
    // Its forms differ at the window's end: right, wrapped at a time limit, always wrapped.
    if (last ? reset_form == 3 || (reset_form == 2 && step.truncated)
             : reset_form != 0 && step.truncated) {
      step.next_value = given[last ? 0 : t + 1].value;
    }
    // Its forms: at a time limit, at the window's end, at both.
    if ((step.truncated && current_form % 2 == 1) || (last && current_form >= 2)) {
      step.next_value = step.value;
    }
    if (terminal_form == 2 || (terminal_form == 3 && step.truncated)) step.terminated = false;
    if (crossing_form == 3 && step.terminated) {
      step.next_value = 0;
      step.terminated = false;
    }
    if (crossing_form == 4 && step.truncated && !step.terminated && !last) {
      // The recursion on returns, unlike that on errors, takes in the next episode's first value.
      const Number lambda = call.number("lam");
      step.next_value = (1 - lambda) * step.next_value + lambda * given[t + 1].value;
      step.truncated = false;
    }
    if (flag_form > 1) shift_flags(step, given, t, flag_form - 2);
  }
  return steps;
}

/// Puts together work(steps, lane) for each sequence of the batch.
template <class Work>
Numbers by_sequence(const Call& call, const Numbers& values, const Numbers& next_values,
                    const Work& work) {
  const Numbers rewards = call.numbers("rewards");
  const std::vector<double>& terminated = call.plain("terminated");
  const std::vector<double>& truncated = call.plain("truncated");
  constexpr std::array directions = {Along::columns, Along::rows, Along::everything};
  const Along along = directions.at(call.form(fault::reduced_over_wrong_axis));
  return by_lane(lanes_of(call.length('t'), call.length('b'), along), [&](const Lane& lane) {
    Steps steps;
    for (const std::size_t i : lane) {
      steps.push_back(
          {values[i], rewards[i], next_values[i], terminated[i] != 0, truncated[i] != 0});
    }
    return work(as_misread(call, steps), lane);
  });
}

template <class Work>
Numbers by_sequence(const Call& call, const Work& work) {
  const Numbers next_values = call.numbers("next_values");
  const Numbers values =
      call.takes("values") ? call.numbers("values") : Numbers(next_values.size());
  return by_sequence(call, values, next_values, work);
}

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

Numbers ratios_of(const Call& call, const Numbers& target) {
  const Numbers behaviour = call.numbers("behaviour_probs");
  return tabulated(target.size(), [&](std::size_t i) {
    return call.has(fault::ratio_inverted) ? behaviour[i] / target[i] : target[i] / behaviour[i];
  });
}

/// Calls finish(steps, corrections, targets) for each sequence.
template <class Finish>
Outputs with_vtrace(const Call& call, const Number& lambda, const Finish& finish) {
  const Numbers ratios = ratios_of(call, call.numbers("target_probs"));
  const Number rho_bar = call.number("rho_bar");
  const Number c_bar = call.number("c_bar");
  const bool both = call.has(fault::ratio_not_clipped["both"]);
  const bool free_rho = both || call.has(fault::ratio_not_clipped["rho"]);
  const bool free_c = both || call.has(fault::ratio_not_clipped["c"]);
  return {by_sequence(call, [&](const Steps& steps, const Lane& lane) {
    std::vector<Correction<Number>> corrections;
    for (const std::size_t i : lane) {
      corrections.push_back(vtrace_correction(ratios[i], lambda, free_rho ? ratios[i] : rho_bar,
                                              free_c ? ratios[i] : c_bar));
    }
    return finish(steps, corrections,
                  corrected_targets<Number>(steps, corrections, call.discount(), call.variation()));
  })};
}

Outputs compute_vtrace(const Call& call) {
  return with_vtrace(call, call.number("lam"),
                     [](const Steps&, const auto&, const Numbers& targets) { return targets; });
}

Outputs compute_vtrace_advantages(const Call& call) {
  const Number discount = call.discount();
  return with_vtrace(call, 1, [&](const Steps& steps, const auto& weights, const Numbers& targets) {
    return tabulated(steps.size(), [&](std::size_t t) {
      Step<Number> step = steps[t];
      if (!ends_sum<Number>(steps, t, call.variation())) step.next_value = targets[t + 1];
      return weights[t].weight * td_error(step, discount, call.variation());
    });
  });
}

Outputs compute_retrace(const Call& call) {
  const std::size_t width = call.length('a');
  const std::vector<double>& actions = call.plain("actions");
  const auto of_action = [&](std::string_view name) {
    const Numbers all = call.numbers(name);
    return tabulated(actions.size(), [&](std::size_t i) {
      return all[i * width + static_cast<std::size_t>(actions[i])];
    });
  };
  const Numbers next_q = call.numbers("next_q");
  const Numbers next_probs = call.numbers("next_target_probs");
  const Numbers next_values = tabulated(actions.size(), [&](std::size_t i) {
    return total_of(tabulated(
        width, [&](std::size_t a) { return next_probs[i * width + a] * next_q[i * width + a]; }));
  });
  const Numbers ratios = ratios_of(call, of_action("target_probs"));
  const Number lambda = call.number("lam");
  const std::size_t ahead = call.has(fault::retrace_ratio_wrong_step) ? 0 : 1;
  return {by_sequence(call, of_action("q"), next_values, [&](const Steps& steps, const Lane& lane) {
    std::vector<Correction<Number>> corrections;
    for (std::size_t t = 0; t < lane.size(); ++t) {
      const Number& ratio = ratios[lane[std::min(t + ahead, lane.size() - 1)]];
      corrections.push_back(call.has(fault::ratio_not_clipped)
                                ? Correction<Number>{1, lambda * ratio}
                                : retrace_correction(ratio, lambda));
    }
    return corrected_targets<Number>(steps, corrections, call.discount(), call.variation());
  })};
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

template <class Item>
std::vector<Item> joined(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Input lambda_input() {
  return {.name = "lam", .kind = Kind::parameter, .choices = {0.75, 0.95, 0, 1}};
}

std::vector<Input> window_inputs(const std::vector<Input>& more, bool reads_values = true) {
  return joined<Input>(
      {{"rewards", "tb", Kind::reward},
       {.name = "values", .axes = "tb", .kind = Kind::value, .unused = !reads_values},
       {.name = "next_values",
        .axes = "tb",
        .kind = Kind::value,
        .source = "values",
        .successor = true},
       {"terminated", "tb", Kind::terminated},
       {"truncated", "tb", Kind::truncated}},
      more);
}

constexpr Parts window_parts = part::streamed_bootstrap | part::lookahead;

std::vector<Forms> window_faults(std::size_t crossings, const std::vector<Forms>& more = {}) {
  return joined<Forms>({fault::truncation_as_termination,
                        {fault::terminal_bootstrapped, 3},
                        {fault::return_crosses_episode, crossings},
                        {fault::bootstrap_from_reset_observation, 3},
                        {fault::bootstrap_from_current_state, 3},
                        {fault::done_flag_off_by_one, 1 + flag_shifts},
                        {fault::reward_shifted, 1 + shifts},
                        {fault::reduced_over_wrong_axis, 2},
                        wrong_discounts()},
                       more);
}

std::vector<Rule> off_policy_rules() {
  const Input target{"target_probs", "tb", Kind::probability};
  const Input behaviour{"behaviour_probs", "tb", Kind::behaviour_probability};
  const Input rho_bar{.name = "rho_bar", .kind = Kind::parameter, .choices = {2, 1.3, 1, 1000}};
  const Input c_bar{.name = "c_bar", .kind = Kind::parameter, .choices = {1, 0.9, 0, 1.3, 1}};
  const std::vector<Forms> vtrace_faults =
      window_faults(3, {fault::ratio_inverted, {fault::ratio_not_clipped, 3}});
  return {
      {"vtrace",
       "v = V + sum of gamma^k c_t ... c_(t+k-1) rho_(t+k) delta_(t+k), with rho = min(rho_bar, "
       "ratio) and c = lam min(c_bar, ratio)",
       window_inputs({target, behaviour, discount_input(), lambda_input(), rho_bar, c_bar}),
       {{"targets", "tb"}},
       vtrace_faults,
       compute_vtrace,
       window_parts},
      {"vtrace_advantages",
       "rho (r + gamma v' - V), where v' is the next V-trace target at lam = 1, or the next value "
       "where the sum stops",
       window_inputs({target, behaviour, discount_input(), rho_bar, c_bar}),
       {{"advantages", "tb"}},
       vtrace_faults,
       compute_vtrace_advantages,
       window_parts},
      {"retrace",
       "Q + sum of gamma^k c_(t+1) ... c_(t+k) delta_(t+k), with c = lam min(1, ratio), where "
       "delta "
       "bootstraps from the target policy's mean of next_q",
       {{"rewards", "tb", Kind::reward},
        {"q", "tba", Kind::value},
        {.name = "next_q", .axes = "tba", .kind = Kind::value, .source = "q", .successor = true},
        {"actions", "tb", Kind::action},
        {"terminated", "tb", Kind::terminated},
        {"truncated", "tb", Kind::truncated},
        {"target_probs", "tba", Kind::policy},
        {.name = "next_target_probs",
         .axes = "tba",
         .kind = Kind::policy,
         .source = "target_probs",
         .successor = true},
        behaviour,
        discount_input(),
        lambda_input()},
       {{"targets", "tb"}},
       {fault::truncation_as_termination,
        {fault::terminal_bootstrapped, 3},
        {fault::return_crosses_episode, 3},
        {fault::done_flag_off_by_one, 1 + flag_shifts},
        {fault::reward_shifted, 1 + shifts},
        fault::ratio_inverted,
        {fault::ratio_not_clipped, 1},
        fault::retrace_ratio_wrong_step,
        wrong_discounts()},
       compute_retrace,
       part::bootstrap | part::lookahead},
  };
}

}  // namespace

std::vector<Rule> return_rules() {
  const Input n{.name = "n", .kind = Kind::count, .choices = {2, 3, 1, 5, 40}};
  return joined<Rule>(
      {{"discounted_returns",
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
        part::bootstrap}},
      off_policy_rules());
}

}  // namespace rloracle::vectors
