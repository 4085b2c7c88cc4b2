#pragma once

#include <random>
#include <string>
#include <vector>

#include "rloracle/core/mdp_builder.hpp"
#include "rloracle/core/policy.hpp"

namespace rloracle::testing {

/// Seeded draws that are the same on every platform.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : engine_(seed) {}

  /// From `least` to `most`, both included.
  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<std::uint64_t>(most - least + 1));
  }
  bool percent(int chance) { return between(1, 100) <= chance; }

  /// Positive probabilities that sum to 1.
  std::vector<Rational> distribution(std::size_t size) {
    std::vector<Rational> shares(size);
    Rational total;
    for (Rational& share : shares) total += share = between(1, 5);
    for (Rational& share : shares) share /= total;
    return shares;
  }

 private:
  std::mt19937_64 engine_;
};

struct ModelShape {
  int states = 6;
  int most_actions = 3;
  int most_outcomes = 3;
  int percent_terminated = 15;
  int percent_zero_reward = 20;
  int least_reward = -5;
  int most_reward = 5;
};

inline Mdp random_mdp(Draws& draws, const ModelShape& shape = {}) {
  MdpBuilder builder;
  for (int state = 0; state < shape.states; ++state) {
    for (int action = draws.between(1, shape.most_actions); action-- > 0;) {
      for (const Rational& share : draws.distribution(draws.between(1, shape.most_outcomes))) {
        const int next = draws.between(0, shape.states - 1);
        const int reward = draws.between(shape.least_reward, shape.most_reward);
        const bool pays = !draws.percent(shape.percent_zero_reward);
        const bool ends = draws.percent(shape.percent_terminated);
        builder.add(std::to_string(state), std::to_string(action), std::to_string(next), share,
                    pays ? fraction(reward, 2) : Rational(0), ends);
      }
    }
  }
  return std::move(builder).build();
}

/// Gives every available action a positive probability.
inline Policy random_policy(Draws& draws, const Mdp& mdp) {
  std::vector<Rational> by_pair;
  for (Index state = 0; state < mdp.state_count(); ++state) {
    for (const Rational& share : draws.distribution(mdp.pairs(state).size())) {
      by_pair.push_back(share);
    }
  }
  return {mdp, by_pair};
}

}  // namespace rloracle::testing
