// V-trace and Retrace over a window of [time, batch] steps.

#include <algorithm>

#include "rloracle/rules/baselines.hpp"
#include "rloracle/rules/corrected_returns.hpp"
#include "rloracle/vectors/windows.hpp"

namespace rloracle::fault {
constexpr Fault retrace_ratio_wrong_step{
    .name = "retrace-ratio-wrong-step",
    .remedy = "Cut the trace by the ratio of the next action, not of the step's own."};
constexpr Fault ratio_not_clipped{.name = "ratio-not-clipped",
                                  .remedy = "Cap each ratio at its own threshold.",
                                  .forms = {{"rho"}, {"c"}, {"both"}}};
}  // namespace rloracle::fault

namespace rloracle::vectors {
namespace {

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

}  // namespace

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
        shifted_flags(),
        shifted_rewards(),
        fault::ratio_inverted,
        {fault::ratio_not_clipped, 1},
        fault::retrace_ratio_wrong_step,
        wrong_discounts()},
       compute_retrace,
       part::bootstrap | part::lookahead},
  };
}

}  // namespace rloracle::vectors
