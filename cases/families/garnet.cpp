#include <fmt/format.h>

#include "rloracle/cases/families/seeded_draws.hpp"
#include "rloracle/cases/generators.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/mdp_builder.hpp"

namespace rloracle {
namespace {

/// Each pair has `branching` successors, whose chances are the gaps between random cuts of [0, 1],
/// and one reward from 0 to 1. All are thousandths.
Model garnet(const CaseSettings& settings) {
  constexpr int parts = 1000;
  constexpr long most_outcomes = 20'000'000;
  const int states = settings.whole("states");
  const int actions = settings.whole("actions");
  const int branching = settings.whole("branching");
  if (branching > states) {
    throw InputError(fmt::format("branching is {}, and may not exceed states", branching));
  }
  if (long{states} * actions * branching > most_outcomes) {
    throw LimitError(
        fmt::format("states times actions times branching may be at most {}", most_outcomes));
  }
  MdpBuilder builder;
  for (int state = 0; state < states; ++state) builder.states.intern(std::to_string(state));
  for (int action = 0; action < actions; ++action) builder.actions.intern(std::to_string(action));
  for (int k = 0; k <= parts; ++k) {  // so that k thousandths has the index k
    builder.probabilities.intern(fraction(k, parts));
    builder.rewards.intern(fraction(k, parts));
  }
  SeededDraws draws(settings.whole("seed"));
  for (int pair = 0; pair < states * actions; ++pair) {
    const Index reward = draws.below(parts + 1);
    std::set<int> cuts = draws.distinct(branching - 1, parts - 1);
    cuts.insert(parts - 1);
    auto cut = cuts.begin();
    int before = -1;
    for (const int next : draws.distinct(branching, states)) {
      builder.rows.push_back({Index(pair / actions),
                              Index(pair % actions),
                              {Index(next), Index(*cut - before), reward, false}});
      before = *cut++;
    }
  }
  Model model{std::move(builder).build()};
  model.discount = fraction(9, 10);
  model.start = StateDistribution(states, fraction(1, states));
  return model;
}

}  // namespace

std::vector<CaseGenerator> garnet_cases() {
  return {{{"garnet",
            "A random continuing model with a few successors for each action",
            "After Archibald, McKinnon and Thomas 1995",
            20,
            3,
            {{"states", 20, 1, 1'000'000},
             {"actions", 3, 1, 1000},
             {"branching", 3, 1, 1000},
             seed_parameter()}},
           garnet}};
}

}  // namespace rloracle
