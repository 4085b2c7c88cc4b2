#include "rloracle/core/offered.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rloracle {

std::optional<std::string> why_not_offered(const Question& question, Quantity quantity) {
  using enum Quantity;
  const auto among = [&](std::initializer_list<Quantity> list) {
    return std::ranges::find(list, quantity) != list.end();
  };
  const std::string_view name = info(quantity).name;
  if (question.average && question.horizon) {
    return "average reward is a limit over all time; give --average or --horizon, not both";
  }
  if (question.average && among({occupancy, gradient, natural_gradient, variance})) {
    return fmt::format("{} is not offered for average reward; give --gamma in place of --average",
                       name);
  }
  if (!question.average && among({gain, bias})) {
    return fmt::format("{} belongs to average reward; give --average", name);
  }
  if (question.horizon && quantity == stationary) {
    return "stationary is a limit over all time; leave out --horizon, or ask for the occupancy";
  }
  if (question.horizon && !question.policy && !among({v, q, advantage, objective})) {
    return "with a horizon the optimal policy changes from step to step, and only v, q, advantage "
           "and J are offered for it; give a policy, or leave out the other quantities";
  }
  return std::nullopt;
}

bool involves_rewards(const Question& question) {
  return !question.policy || std::ranges::any_of(question.quantities, [](Quantity quantity) {
    return quantity != Quantity::stationary && quantity != Quantity::episode_length;
  });
}

}  // namespace rloracle
