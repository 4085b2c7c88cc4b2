#pragma once

#include <vector>

#include "rloracle/core/enclosure.hpp"
#include "rloracle/core/mdp.hpp"

namespace rloracle {

inline constexpr std::size_t most_huber_outcomes = 500'000;

/// The least and the greatest fixed point of a learner. Every other lies between them.
struct FixedRange {
  std::vector<Enclosure> least;
  std::vector<Enclosure> greatest;
  /// In control, by state: a pair that is greedy at the least.
  std::vector<Index> chosen;
};

/// By pair: the tables q at which the Huber loss has no expected slope,
///
///   Σ p(s', r | s, a) clip(r + γ max q(s', ·) - q(s, a), -δ, δ) = 0.
///
/// They are exact if their size is modest, and otherwise have so many proven digits. Throws
/// DomainError unless 0 <= γ < 1 and δ > 0, InputError for a model with formulas, and LimitError
/// past most_huber_outcomes or if no piece of the equations is accepted in time.
[[nodiscard]] FixedRange huber_fixed_range(const Mdp& mdp, const Rational& discount,
                                           const Rational& delta, long digits);

}  // namespace rloracle
