#pragma once

#include <functional>

#include "rloracle/cases/catalogue.hpp"

// Golden files refer to big cases by name, so a generator's table never changes: a new reading
// gets a new name, or a parameter whose usual value gives the old table.

namespace rloracle {

/// A value for each of a generator's parameters.
struct CaseSettings {
  std::map<std::string, Rational> numbers;
  std::optional<std::string> map;

  [[nodiscard]] const Rational& at(const std::string& name) const { return numbers.at(name); }
  [[nodiscard]] int whole(const std::string& name) const {
    return static_cast<int>(numerator(at(name)));
  }
};

struct CaseGenerator {
  CaseSummary summary;
  /// The catalogue fills in the name, and the description and source where they are left empty.
  Model (*build)(const CaseSettings&) = nullptr;
  /// Other names, each with the settings that it implies.
  std::vector<CaseRecipe> aliases;
};

// Each list is beside its generators.
[[nodiscard]] std::vector<CaseGenerator> blackjack_cases();
[[nodiscard]] std::vector<CaseGenerator> car_rental_cases();
[[nodiscard]] std::vector<CaseGenerator> game_cases();
[[nodiscard]] std::vector<CaseGenerator> garnet_cases();
[[nodiscard]] std::vector<CaseGenerator> gridworlds();
[[nodiscard]] std::vector<CaseGenerator> gymnasium_grids();
[[nodiscard]] std::vector<CaseGenerator> map_cases();
[[nodiscard]] std::vector<CaseGenerator> small_problems();
[[nodiscard]] std::vector<CaseGenerator> taxi_cases();
[[nodiscard]] std::vector<CaseGenerator> walks();

/// The model in the data file of this name, for a generator of the same name to add to.
[[nodiscard]] Model data_case(std::string_view name);

[[nodiscard]] inline CaseParameter chance_parameter(std::string name, const Rational& usual) {
  return {std::move(name), usual, 0, 1, false};
}
[[nodiscard]] inline CaseParameter reward_parameter(std::string name, const Rational& usual) {
  return {std::move(name), usual, -1'000'000, 1'000'000, false};
}
[[nodiscard]] inline CaseParameter seed_parameter() { return {"seed", 0, 0, 2'000'000'000}; }

/// The distribution that always starts in the state of this name.
[[nodiscard]] StateDistribution start_in(const Mdp& mdp, std::string_view state);

/// Whether a policy favours a pair.
using PairChoice = std::function<bool(Index pair)>;

/// With probability ε a uniform action, and otherwise one of those favoured, in equal shares.
[[nodiscard]] Policy favouring(const Mdp& mdp, const PairChoice& favoured,
                               const Rational& epsilon = 0);
/// Favours the action of this name, in every state that has it, and any action in the others.
[[nodiscard]] PairChoice action_named(const Mdp& mdp, std::string_view action);
/// From one digit for each state: the number of its action.
[[nodiscard]] PairChoice actions_by_digit(const Mdp& mdp, std::string_view digits);
/// Favours every first step of a cheapest way to the end. Moves must be certain, and all cost.
[[nodiscard]] PairChoice cheapest_paths(const Mdp& mdp);

/// The ε of the book's ε-greedy examples.
[[nodiscard]] inline Rational book_epsilon() { return fraction(1, 10); }

}  // namespace rloracle
