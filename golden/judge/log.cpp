#include "rloracle/judge/log.hpp"

#include <cmath>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {
namespace {

Index available_pair(const Mdp& mdp, const Choice& choice) {
  if (const auto pair = mdp.find_pair(choice.state, *choice.action)) return *pair;
  throw InputError(fmt::format(
      "the model has no action {} in state {}; log only steps that the environment really took",
      quoted_text(mdp.actions()[*choice.action]), quoted_text(mdp.states()[choice.state])));
}

/// The model's reward for the row's transition.
double model_reward(const Mdp& mdp, const Experience& row) {
  const Index pair = available_pair(mdp, row.from);
  bool reaches = false;
  std::optional<double> nearest;
  for (const Outcome& outcome : mdp.outcomes(pair)) {
    if (outcome.next_state != row.next.state) continue;
    reaches = true;
    if (outcome.terminated != row.terminated) continue;
    const double reward = to_double(mdp.reward(outcome));
    if (!nearest || std::abs(reward - row.reward) < std::abs(*nearest - row.reward))
      nearest = reward;
  }
  if (nearest == row.reward) return row.reward;
  const std::string step = fmt::format("from {} to state {}", mdp.describe_pair(pair),
                                       quoted_text(mdp.states()[row.next.state]));
  if (!reaches) {
    throw InputError(
        fmt::format("the model has no step {}; log the true next state, before any reset", step));
  }
  if (!nearest) {
    throw InputError(
        fmt::format("in the model, the step {} {}; log the environment's own flag, and a time "
                    "limit as truncated",
                    step, row.terminated ? "does not terminate" : "terminates"));
  }
  return *nearest;
}

}  // namespace

void Log::append(const Mdp& mdp, Experience row) {
  const double reward = model_reward(mdp, row);
  const double error = std::abs(reward - row.reward);
  if (!(error <= 0x1p-22 * std::abs(reward))) {
    PrintedDigits digits;
    digits.see(row.reward);
    if (!(error <= digits.error(std::abs(reward)) * (1 + 0x1p-10))) {
      throw InputError(fmt::format(
          "the reward is {}, but the model's nearest for this step from {} is {}; log the "
          "environment's own reward",
          row.reward, mdp.describe_pair(available_pair(mdp, row.from)), reward));
    }
  }
  reward_error = std::max(reward_error, error);
  row.reward = reward;
  if (row.next.action && !row.terminated && !row.truncated) available_pair(mdp, row.next);

  row.resumed = row.next;
  if (!steps.empty()) {
    Experience& last = steps.back();
    row.follows_termination = last.terminated;
    last.resumed = row.from;
    const bool goes_on = !last.terminated && !last.truncated && last.next.state == row.from.state;
    if (goes_on && !last.next.action) last.next.action = row.from.action;
  }
  steps.push_back(row);
}

}  // namespace rloracle
