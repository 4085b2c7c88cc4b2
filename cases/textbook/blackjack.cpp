#include <array>

#include <fmt/format.h>

#include "rloracle/cases/generators.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {
namespace {

/// Cards are 1 (the ace) to 10, and are drawn with replacement.
Rational card_chance(int card) { return fraction(card == 10 ? 4 : 1, 13); }

struct Hand {
  int sum = 0;
  /// An ace counts 11.
  bool usable = false;

  [[nodiscard]] Hand with(int card) const {
    const int hard = sum - (usable ? 10 : 0) + card;
    const bool soft = (usable || card == 1) && hard + 10 <= 21;
    return {hard + (soft ? 10 : 0), soft};
  }
  [[nodiscard]] std::string against(int shown) const {
    return fmt::format("{},{},{}", sum, shown == 1 ? "A" : std::to_string(shown),
                       usable ? "usable" : "hard");
  }
  /// Every card raises it.
  [[nodiscard]] std::pair<int, bool> progress() const { return {sum - (usable ? 10 : 0), usable}; }
};

/// The hands, with their chances, on which drawing stops at a sum of `enough` or more.
std::vector<std::pair<Hand, Rational>> drawn_until(Hand first, int enough) {
  std::map<std::pair<int, bool>, std::pair<Hand, Rational>> hands = {
      {first.progress(), {first, 1}}};
  std::vector<std::pair<Hand, Rational>> last;
  for (const auto& entry : hands) {  // a card adds only entries that are still to come
    const auto& [hand, chance] = entry.second;
    if (hand.sum >= enough) last.push_back(entry.second);
    for (int card = 1; hand.sum < enough && card <= 10; ++card) {
      const Hand next = hand.with(card);
      hands.try_emplace(next.progress(), next, 0).first->second.second +=
          chance * card_chance(card);
    }
  }
  return last;
}

/// A natural belongs to the deal, and counts here as any other 21.
Model blackjack(const CaseSettings& /*settings*/) {
  MdpBuilder builder;
  std::vector<Hand> hands;
  std::vector<int> sums;
  for (const bool usable : {false, true}) {
    for (int sum = 12; sum <= 21; ++sum) {
      hands.push_back({sum, usable});
      for (int shown = 1; shown <= 10; ++shown) builder.states.intern(hands.back().against(shown));
      sums.resize(builder.states.size(), sum);
    }
  }
  StateDistribution start(builder.states.size() + 1);
  const auto dealt = drawn_until({}, 12);
  for (int shown = 1; shown <= 10; ++shown) {
    const auto dealers = drawn_until(Hand().with(shown), 17);
    for (const Hand hand : hands) {
      const std::string state = hand.against(shown);
      for (int card = 1; card <= 10; ++card) {
        const bool bust = hand.with(card).sum > 21;
        builder.add(state, "hit", bust ? "end" : hand.with(card).against(shown), card_chance(card),
                    bust ? -1 : 0);
      }
      for (const auto& [dealer, chance] : dealers) {
        const int lead = dealer.sum > 21 ? 1 : hand.sum - dealer.sum;
        builder.add(state, "stick", "end", chance, std::clamp(lead, -1, 1));
      }
    }
    for (const auto& [hand, chance] : dealt) {
      start[builder.states.intern(hand.against(shown))] = chance * card_chance(shown);
    }
  }
  Model model{std::move(builder).build()};
  const Mdp& mdp = model.mdp;
  model.discount = 1;
  model.start = std::move(start);
  model.policies.emplace("stick-on-20", favouring(mdp, [&](Index pair) {
                           return (mdp.actions()[mdp.action_of(pair)] == "stick") ==
                                  (sums[mdp.state_of(pair)] >= 20);
                         }));
  return model;
}

}  // namespace

std::vector<CaseGenerator> blackjack_cases() {
  return {
      {{"blackjack", "Hit or stick, knowing one's sum, the dealer's card and any usable ace",
        "Sutton and Barto, 2nd ed., Examples 5.1 and 5.4, without the rule for naturals", 201, 2},
       blackjack}};
}

}  // namespace rloracle
