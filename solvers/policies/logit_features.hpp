#pragma once

#include <span>
#include <utility>
#include <vector>

#include "rloracle/core/policy.hpp"

namespace rloracle {

/// x(s, a) = ∂ logit(s, a) / ∂θ: the features of a linear softmax, or the Jacobian of a network.
struct LogitFeatures {
  /// The nonzero entries, each with the index of its parameter.
  using Row = std::vector<std::pair<Index, Rational>>;

  Index parameters = 0;
  std::vector<Row> by_pair;

  /// Each pair's logit is a parameter.
  [[nodiscard]] static LogitFeatures tabular(const Mdp& mdp);
  /// logit(s, a) = Σ θ(a, k) features[s][k], with the parameters in the order of that matrix.
  [[nodiscard]] static LogitFeatures linear_layer(const Mdp& mdp,
                                                  std::span<const std::vector<Rational>> features);
  /// From a full row for each state * actions + action.
  [[nodiscard]] static LogitFeatures of_rows(const Mdp& mdp,
                                             std::span<const std::vector<Rational>> rows);

  /// By pair: x'θ.
  [[nodiscard]] std::vector<Rational> logits(std::span<const Rational> weights) const;
  /// The chain rule, from a derivative in each pair's logit to one in each parameter.
  template <class Number>
  [[nodiscard]] std::vector<Number> chained(std::span<const Number> by_logit) const {
    std::vector<Number> result(parameters);
    for (std::size_t pair = 0; pair < by_pair.size(); ++pair) {
      for (const auto& [parameter, x] : by_pair[pair]) result[parameter] += x * by_logit[pair];
    }
    return result;
  }
  /// ∇ log π(a | s) = x(s, a) - Σ π(b | s) x(s, b).
  [[nodiscard]] LogitFeatures scores(const Mdp& mdp, const Policy& policy) const;
};

/// The policy whose logits are those of `base` plus `shifts`, which go by pair.
[[nodiscard]] Policy shifted_policy(const Mdp& mdp, const Policy& base,
                                    std::span<const Real> shifts);

}  // namespace rloracle
