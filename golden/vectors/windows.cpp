#include "rloracle/vectors/windows.hpp"

#include <array>
#include <optional>

namespace rloracle::vectors {
namespace {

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

template <class Item>
std::vector<Item> joined(std::vector<Item> first, const std::vector<Item>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Numbers by_sequence(const Call& call, const Numbers& values, const Numbers& next_values,
                    const SequenceWork& work) {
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

Numbers by_sequence(const Call& call, const SequenceWork& work) {
  const Numbers next_values = call.numbers("next_values");
  const Numbers values =
      call.takes("values") ? call.numbers("values") : Numbers(next_values.size());
  return by_sequence(call, values, next_values, work);
}

Input lambda_input() {
  return {.name = "lam", .kind = Kind::parameter, .choices = {0.75, 0.95, 0, 1}};
}

std::vector<Input> window_inputs(const std::vector<Input>& more, bool reads_values) {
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

Forms shifted_flags() { return {fault::done_flag_off_by_one, 1 + flag_shifts}; }

Forms shifted_rewards() { return {fault::reward_shifted, 1 + shifts}; }

std::vector<Forms> window_faults(std::size_t crossings, const std::vector<Forms>& more) {
  return joined<Forms>({fault::truncation_as_termination,
                        {fault::terminal_bootstrapped, 3},
                        {fault::return_crosses_episode, crossings},
                        {fault::bootstrap_from_reset_observation, 3},
                        {fault::bootstrap_from_current_state, 3},
                        shifted_flags(),
                        shifted_rewards(),
                        {fault::reduced_over_wrong_axis, 2},
                        wrong_discounts()},
                       more);
}

}  // namespace rloracle::vectors
