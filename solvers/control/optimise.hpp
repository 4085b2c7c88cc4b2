#pragma once

#include <exception>
#include <vector>

#include "rloracle/control/choices.hpp"

namespace rloracle::control {

/// A strict improvement made a policy that never ends from these states: they gain without bound.
struct EndlessGain : std::exception {
  explicit EndlessGain(std::vector<bool> marked) : states(std::move(marked)) {}
  std::vector<bool> states;
};

/// Exact numbers v that solve a decision problem up to a known residual, and a policy that ends.
struct Estimate {
  /// Starts from zero and from a policy that ends; an empty one is the greedy one.
  explicit Estimate(const DecisionProblem& problem, std::vector<Index> first_policy = {});

  std::vector<Index> chosen;
  EnclosureVector v;
  /// By row: the backup of v.
  EnclosureVector q;
  /// By state: its first row with the largest q.
  std::vector<Index> best;
  /// In every state, |q - v| is at most this for both the best and the chosen row.
  Rational residual;
};

/// Refines the estimate until its residual is at most 2^-bits. This is lifting applied to control:
/// the exact advantages of v are the rewards of a problem whose solution in doubles corrects v.
/// Where doubles fail it takes steps of policy iteration on the linear engine.
void refine(const DecisionProblem& problem, Estimate& estimate, long bits);

/// The same, but where doubles fail it stops and returns false.
[[nodiscard]] bool refine_in_doubles(const DecisionProblem& problem, Estimate& estimate, long bits);

/// Policy iteration in fractions, until the residual is 0. An action changes only on a strict
/// improvement, so ties cannot make it cycle.
void make_exact(const DecisionProblem& problem, Estimate& estimate, double size_limit);

}  // namespace rloracle::control
