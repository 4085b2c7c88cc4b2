#include "rloracle/values/total_reward.hpp"

#include <array>

#include <fmt/format.h>

#include "rloracle/linear/solve.hpp"
#include "rloracle/values/closed_classes.hpp"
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

/// By state of a closed class: the expected reward until the class's first state is next entered.
/// At that state it has the sign of the class's reward per step.
EnclosureVector reward_per_cycle(const Mdp& mdp, const Policy& policy, const Graph& classes) {
  std::vector<Index> rows(mdp.state_count(), no_index);
  for (const Index state : classes.target) rows[state] = state;
  std::vector<Index> columns = rows;
  for (Index k = 0; k < classes.size(); ++k) columns[classes[k].front()] = no_index;
  return solve_linear(state_transitions(mdp, policy, 1).select(rows, columns, mdp.state_count()),
                      gather(state_rewards(mdp, policy), rows), Accuracy::digits(60));
}

}  // namespace

void require_finite_returns(const Mdp& mdp, const Policy& policy) {
  const ChainStructure chain(mdp, policy);
  std::vector<bool> rises(mdp.state_count());
  std::vector<bool> falls(mdp.state_count());
  std::optional<EnclosureVector> per_cycle;
  bool is_finite = true;
  for (Index k = 0; k < chain.closed_classes.size(); ++k) {
    const Index state = chain.closed_classes[k].front();
    const auto [gains, loses] = signs_in(mdp, policy, chain.closed_classes[k]);
    if (gains && loses && !per_cycle)
      per_cycle = reward_per_cycle(mdp, policy, chain.closed_classes);
    // Without a drift, mixed rewards swing the sum both ways for ever.
    const int drift = gains && loses ? proven_sign(*per_cycle, state) : 0;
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
