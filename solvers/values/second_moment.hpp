#pragma once

#include "rloracle/linear/vectors.hpp"

namespace rloracle {

/// The mean square u of the return G = r + γ G', given its mean v (Sobel, 1982):
/// u = E[r² + 2γ r v'] + γ² P u.
class SecondMoment {
 public:
  /// steps(state, add) calls add(next state or no_index, probability, reward) for each outcome.
  template <class Steps>
  SecondMoment(Index state_count, const Rational& discount, Steps steps)
      : twice_discount_(2 * discount), weighted_(weigh(state_count, steps)) {}

  /// E[r² + 2γ r v'].
  [[nodiscard]] EnclosureVector first_step(const EnclosureVector& v) const {
    return scaled_sum(twice_discount_, apply(weighted_.rewards, v), weighted_.squares);
  }

 private:
  struct Weighted {
    /// States by states: p r.
    SparseMatrix rewards;
    /// By state: E[r²].
    EnclosureVector squares;
  };

  template <class Steps>
  static Weighted weigh(Index state_count, Steps steps) {
    MatrixBuilder rewards(state_count);
    std::vector<Rational> squares(state_count);
    for (Index state = 0; state < state_count; ++state) {
      steps(state, [&](Index next, const Rational& probability, const Rational& reward) {
        if (reward.is_zero()) return;
        const Rational weighted = probability * reward;
        squares[state] += weighted * reward;
        if (next != no_index) rewards.add(next, weighted);
      });
      rewards.end_row();
    }
    return {std::move(rewards).build(), over_one_denominator(squares)};
  }

  Rational twice_discount_;
  Weighted weighted_;
};

}  // namespace rloracle
