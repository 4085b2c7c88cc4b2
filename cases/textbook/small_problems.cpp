#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {
namespace {

/// A stake of 0 ties with the best one, yet never ends the episode, so it is left out by default.
Model gambler(const CaseSettings& settings) {
  const int goal = settings.whole("goal");
  const Rational& win = settings.at("p");
  const Rational lose = 1 - win;
  MdpBuilder builder;
  for (int capital = 1; capital < goal; ++capital) {
    const std::string state = std::to_string(capital);
    for (int stake = 1 - settings.whole("stake_zero"); stake <= std::min(capital, goal - capital);
         ++stake) {
      const std::string action = std::to_string(stake);
      builder.add(state, action, std::to_string(capital + stake), win,
                  capital + stake == goal ? 1 : 0);
      builder.add(state, action, std::to_string(capital - stake), lose, 0);
    }
  }
  Model model{std::move(builder).build()};
  model.discount = 1;
  model.start = start_in(model.mdp, std::to_string(goal / 2));
  const Mdp& mdp = model.mdp;
  const auto stakes_most = [&](Index pair) { return pair == mdp.pairs(mdp.state_of(pair)).back(); };
  model.policies.emplace("bold", favouring(mdp, stakes_most));
  model.policies.emplace("timid", favouring(mdp, action_named(mdp, "1")));
  return model;
}

/// The book's rewards are normal. These have the same mean and variance, and so the same values.
Model maximisation_bias(const CaseSettings& settings) {
  MdpBuilder builder;
  builder.add("A", "left", "B", 1, 0).add("A", "right", "end", 1, 0);
  for (int action = 1; action <= settings.whole("actions"); ++action) {
    for (const int tenths : {-11, 9}) {
      builder.add("B", fmt::format("b{}", action), "end", fraction(1, 2), fraction(tenths, 10));
    }
  }
  Model model{std::move(builder).build()};
  model.discount = 1;
  model.start = start_in(model.mdp, "A");
  model.policies.emplace("epsilon-greedy",
                         favouring(model.mdp, action_named(model.mdp, "right"), book_epsilon()));
  return model;
}

/// The book leaves open whether the server just taken may come free in the same step.
Model access_control(const CaseSettings& settings) {
  constexpr int servers = 10;
  constexpr std::array payments = {1, 2, 4, 8};
  const bool frees_at_once = settings.at("frees_at_once") == 1;
  const Rational frees = fraction(3, 50);
  MdpBuilder builder;
  const auto name = [](int free, int payment) { return fmt::format("{},{}", free, payment); };
  const auto add = [&](int free, int payment, int taken) {
    const int busy = servers - free + (frees_at_once ? taken : 0);
    Rational chance = power(1 - frees, busy) / payments.size();  // binomial, term by term
    for (int freed = 0; freed <= busy; ++freed) {
      for (const int next : payments) {
        builder.add(name(free, payment), taken == 1 ? "accept" : "reject",
                    name(free - taken + freed, next), chance, taken * payment);
      }
      chance *= frees / (1 - frees) * (busy - freed) / (freed + 1);
    }
  };
  // The least number of free servers at which the optimal policy accepts each payment.
  const std::array thresholds = {servers + 1, 4, frees_at_once ? 1 : 2, 1};
  std::vector<bool> worth_accepting;
  GridLayout grid(payments.size());
  for (int free = 0; free <= servers; ++free) {
    for (std::size_t k = 0; k < payments.size(); ++k) {
      grid[k].emplace_back(builder.states.intern(name(free, payments[k])));
      worth_accepting.push_back(free >= thresholds[k]);
    }
  }
  for (int free = 0; free <= servers; ++free) {
    for (const int payment : payments) {
      for (int taken = 0; taken <= std::min(free, 1); ++taken) add(free, payment, taken);
    }
  }
  Model model{std::move(builder).build()};
  const Mdp& mdp = model.mdp;
  model.start = StateDistribution(mdp.state_count());
  std::fill_n(model.start->rbegin(), payments.size(), fraction(1, payments.size()));
  model.policies.emplace("accept", favouring(mdp, action_named(mdp, "accept")));
  const auto optimal = [&](Index pair) {
    return (mdp.actions()[mdp.action_of(pair)] == "accept") == worth_accepting[mdp.state_of(pair)];
  };
  model.policies.emplace("epsilon-greedy", favouring(mdp, optimal, book_epsilon()));
  model.grid = std::move(grid);
  return model;
}

Model short_corridor(const CaseSettings& settings) {
  Model model = data_case("short-corridor");
  const Mdp& mdp = model.mdp;
  std::vector<Rational> shares(mdp.pair_count(), settings.at("p"));
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (mdp.actions()[mdp.action_of(pair)] == "left") shares[pair] = 1 - shares[pair];
  }
  model.policies.emplace("right-p", Policy(mdp, shares));
  return model;
}

Model growth(const CaseSettings& /*settings*/) {
  MdpBuilder builder;
  const Real chance(fraction(1, 11));
  for (int stock = 0; stock <= 15; ++stock) {
    for (int stored = 0; stored <= std::min(stock, 5); ++stored) {
      const Real utility = square_root(Real(stock - stored));
      for (int output = 0; output <= 10; ++output) {
        builder.add(std::to_string(stock), std::to_string(stored), std::to_string(stored + output),
                    chance, utility);
      }
    }
  }
  Model model{std::move(builder).build()};
  model.discount = fraction(9, 10);
  model.start = start_in(model.mdp, "0");
  return model;
}

}  // namespace

std::vector<CaseGenerator> small_problems() {
  return {
      {{"gambler",
        "Stake on a biased coin until the capital is 0 or the goal, which pays 1",
        "Sutton and Barto, 2nd ed., Example 4.3; the start is ours",
        101,
        50,
        {chance_parameter("p", fraction(2, 5)), {"goal", 100, 2, 2000}, {"stake_zero", 0, 0, 1}}},
       gambler},
      {{"maximisation-bias",
        "Going left looks good to a maximum over noisy estimates, and is not",
        "Sutton and Barto, 2nd ed., Example 6.7, with two rewards in place of a normal one",
        3,
        12,
        {{"actions", 10, 1, 10'000}}},
       maximisation_bias},
      {{"access-control",
        "Accept or reject paying customers for ten servers; average reward",
        "Sutton and Barto, 2nd ed., Example 10.2; the start is ours",
        44,
        2,
        {{"frees_at_once", 1, 0, 1}},
        {"frees_at_once=0"}},
       access_control},
      {{.name = "short-corridor", .parameters = {chance_parameter("p", fraction(1, 2))}},
       short_corridor},
      {{"growth", "Store part of a stock, and consume the rest for its square root",
        "QuantEcon, the lecture Discrete State Dynamic Programming; the start is ours", 16, 6},
       growth}};
}

}  // namespace rloracle
