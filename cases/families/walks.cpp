#include <algorithm>

#include <fmt/format.h>

#include "rloracle/cases/families/seeded_draws.hpp"
#include "rloracle/cases/generators.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {
namespace {

/// The book letters its five states and numbers its nineteen, and only the longer walk pays -1 at
/// the left end. Every length but five follows the longer one. A step goes right with chance p; a
/// seed draws that chance for each state, from 0.1 to 0.9.
Model random_walk(const CaseSettings& settings) {
  const int count = settings.whole("states");
  const bool lettered = count == 5;
  const bool seeded = settings.at("seed") != 0;
  const bool biased = settings.at("p") != fraction(1, 2);
  if (seeded && biased) throw InputError("a seed draws each state's p; give p or seed, not both");
  const Rational left_reward = lettered ? 0 : -1;
  MdpBuilder builder;
  const auto name = [&](int place) {
    if (!lettered) return std::to_string(place);
    return place == 0 ? "left" : place > count ? "right" : std::string(1, "ABCDE"[place - 1]);
  };
  for (int place = 1; place <= count; ++place) builder.states.intern(name(place));
  SeededDraws draws(settings.whole("seed"));
  Rational p = settings.at("p");
  for (int place = 1; place <= count; ++place) {
    if (seeded) p = fraction(1 + draws.below(9), 10);
    builder.add(name(place), only_action, name(place - 1), 1 - p, place == 1 ? left_reward : 0);
    builder.add(name(place), only_action, name(place + 1), p, place == count ? 1 : 0);
  }
  Model model{std::move(builder).build()};
  model.description =
      fmt::format("A {} walk over {} states; leaving pays {} on the left, 1 on the right",
                  seeded || biased ? "biased" : "fair", count, lettered ? 0 : -1);
  if (!lettered) model.source = "Sutton and Barto, 2nd ed., Example 7.1";
  model.discount = 1;
  model.start = start_in(model.mdp, name((count + 1) / 2));
  model.grid.emplace_back();
  for (int place = 0; place <= count + 1; ++place) {
    model.grid[0].push_back(model.mdp.states().find(name(place)));
  }
  return model;
}

/// 0 and 1001 stand for everything beyond each end. A feature marks each hundred states.
Model random_walk_1000(const CaseSettings& /*settings*/) {
  constexpr int beyond = 1001;
  constexpr int reach = 100;
  constexpr int groups = 10;
  MdpBuilder builder;
  for (int place = 0; place <= beyond; ++place) builder.states.intern(std::to_string(place));
  const Index action = builder.actions.intern(only_action);
  const Index chance = builder.probabilities.intern(fraction(1, 2 * reach));
  const Index loss = builder.rewards.intern(-1);
  const Index nothing = builder.rewards.intern(0);
  const Index win = builder.rewards.intern(1);
  for (int place = 1; place < beyond; ++place) {
    for (int jump = -reach; jump <= reach; ++jump) {
      if (jump == 0) continue;
      const Index next = std::clamp(place + jump, 0, beyond);
      const Index reward = next == 0 ? loss : next == beyond ? win : nothing;
      builder.rows.push_back({Index(place), action, {next, chance, reward, false}});
    }
  }
  Model model{std::move(builder).build()};
  model.discount = 1;
  model.start = start_in(model.mdp, "500");
  model.features.assign(beyond + 1, std::vector<Rational>(groups));
  for (int place = 1; place < beyond; ++place) model.features[place][(place - 1) / 100] = 1;
  return model;
}

Model haddad_monmege(const CaseSettings& settings) {
  const int middle = settings.whole("n");
  MdpBuilder builder;
  const auto add = [&](int from, int to, const Rational& chance) {
    builder.add(std::to_string(from), only_action, std::to_string(to), chance, to == 0 ? 1 : 0);
  };
  add(middle, middle - 1, settings.at("p"));
  add(middle, middle + 1, 1 - settings.at("p"));
  for (int place = 1; place < 2 * middle; ++place) {
    if (place == middle) continue;
    add(place, place < middle ? place - 1 : place + 1, fraction(1, 2));
    add(place, middle, fraction(1, 2));
  }
  Model model{std::move(builder).build()};
  model.discount = 1;
  model.start = start_in(model.mdp, std::to_string(middle));
  return model;
}

}  // namespace

std::vector<CaseGenerator> walks() {
  const CaseParameter p = chance_parameter("p", fraction(1, 2));
  return {{{"random-walk",
            "A fair walk over 5 states; leaving pays 0 on the left, 1 on the right",
            "Sutton and Barto, 2nd ed., Example 6.2",
            7,
            1,
            {{"states", 5, 1, 1'000'000}, p, seed_parameter()},
            {"states=19"}},
           random_walk},
          {{"random-walk-1000", "Jumps of up to 100 over 1000 states; leaving pays -1 or 1",
            "Sutton and Barto, 2nd ed., Example 9.1", 1002, 1},
           random_walk_1000},
          {{"haddad-monmege",
            "A chain on which value iteration stops far from the value",
            "Haddad and Monmege 2014, Reachability in MDPs",
            21,
            1,
            {{"n", 10, 1, 10'000}, p}},
           haddad_monmege}};
}

}  // namespace rloracle
