#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "rloracle/core/enclosure_vector.hpp"
#include "rloracle/core/policy.hpp"
#include "rloracle/core/quantity.hpp"

namespace rloracle {

/// What is asked about an Mdp.
struct Question {
  /// γ, from 0 to 1.
  Rational discount;
  /// The policy to evaluate; without one, the question is about optimal behaviour.
  std::optional<Policy> policy;
  std::optional<StateDistribution> start;
  /// The episode is cut after this many steps, and values are those of its first step.
  std::optional<std::size_t> horizon;
  std::set<Quantity> quantities = {Quantity::v, Quantity::q};
  /// Proven digits: upper - lower <= 10^-digits max(1, |value|).
  std::optional<long> digits;
  /// Without this or `digits`, the answer is exact if its predicted size is modest.
  bool exact = false;
  /// Asks about reward per step. The discount is then 1, v, q and advantage are the differential
  /// values, and J is the gain from the start.
  bool average = false;
};

/// Optimal behaviour.
struct Control {
  /// By pair: q* = v* in an exact solution; otherwise, that this could not be excluded.
  std::vector<bool> optimal;
  /// By state: the pair that one policy takes. With a horizon, that of the first step.
  std::vector<Index> chosen;
  /// v* - v_π <= loss_bound in every state for that policy π; 0 in an exact solution. For average
  /// reward, it bounds the loss of gain.
  Rational loss_bound;
  /// Only for enclosures of total reward, at γ = 1 without a horizon: exact numbers u within the
  /// digits asked of v*, with Σ p (r + u') <= u for every pair, and u >= 0 on every end component
  /// of the pairs where that is an equality. They prove v* <= u.
  std::optional<EnclosureVector> ceiling;
};

/// The answer to a Question. With `control`, v, q, advantage and J are the optimal ones, and the
/// other quantities are those of the chosen policy.
struct Solution {
  /// The proven digits of every value; empty when all are exact. A half-width is at most
  /// 10^-digits / 4, so the ends may be rounded outward to digits + 1 places.
  std::optional<long> digits;
  std::map<Quantity, EnclosureVector> values;
  std::optional<Control> control;
};

}  // namespace rloracle
