#include "rloracle/values/total_reward.hpp"

#include <array>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/values/long_run.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {
namespace {

struct RewardSigns {
  bool gains = false;
  bool loses = false;
};

RewardSigns signs_in(const Mdp& mdp, const Policy& policy, std::span<const Index> states) {
  RewardSigns signs;
  for (const Index state : states) {
    for (const Index pair : mdp.pairs(state)) {
      if (!policy.takes(pair)) continue;
      for (const Outcome& outcome : mdp.outcomes(pair)) {
        signs.gains |= mdp.reward(outcome).sign() > 0;
        signs.loses |= mdp.reward(outcome).sign() < 0;
      }
    }
  }
  return signs;
}

}  // namespace

void require_finite_returns(const Mdp& mdp, const Policy& policy) {
  const ChainStructure chain(mdp, policy);
  std::vector<bool> rises(mdp.state_count());
  std::vector<bool> falls(mdp.state_count());
  std::optional<EnclosureVector> per_step;
  bool is_finite = true;
  for (Index k = 0; k < chain.closed_classes.size(); ++k) {
    const Index state = chain.closed_classes[k].front();
    const auto [gains, loses] = signs_in(mdp, policy, chain.closed_classes[k]);
    if (gains && loses && !per_step) {
      per_step = LongRun(mdp, policy, Accuracy::digits(60)).class_means(state_rewards(mdp, policy));
    }
    // Without a drift, mixed rewards swing the sum both ways for ever.
    const int drift = gains && loses ? proven_sign(*per_step, k) : 0;
    rises[state] = gains && drift >= 0;
    falls[state] = loses && drift <= 0;
    is_finite &= !gains && !loses;
  }
  if (is_finite) return;

  rises = chain.leading_to(rises);
  falls = chain.leading_to(falls);
  constexpr std::array<std::string_view, 4> kinds = {"", "infinite (+inf)", "infinite (-inf)",
                                                     "undefined"};
  std::array<std::vector<Index>, 4> states;
  for (Index s = 0; s < mdp.state_count(); ++s) {
    states[(rises[s] ? 1 : 0) + (falls[s] ? 2 : 0)].push_back(s);
  }
  std::string findings;
  for (std::size_t kind = 1; kind < kinds.size(); ++kind) {
    if (states[kind].empty()) continue;
    findings += fmt::format("{}{} in {}", findings.empty() ? "" : "; ", kinds[kind],
                            name_some(mdp.states(), states[kind]));
  }
  throw DomainError(fmt::format(
      "at discount 1 this policy can collect rewards without ever ending, so its value is {}. {}",
      findings, endless_remedy));
}

}  // namespace rloracle
