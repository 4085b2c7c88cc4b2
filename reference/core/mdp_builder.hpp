#pragma once

#include <string_view>
#include <vector>

#include "rloracle/core/mdp.hpp"

namespace rloracle {

/// The name of the single action of a reward process.
inline constexpr std::string_view only_action = "step";

/// Collects outcome rows in any order and makes an Mdp of them.
class MdpBuilder {
 public:
  /// Indices into the four tables below.
  struct Row {
    Index state;
    Index action;
    Outcome outcome;
  };

  // Readers and big generators fill these directly, to intern each distinct text only once.
  Labels states;
  Labels actions;
  NumberPool probabilities;
  NumberPool rewards;
  std::vector<Row> rows;

  MdpBuilder& add(std::string_view state, std::string_view action, std::string_view next_state,
                  const Rational& probability, const Rational& reward, bool terminated = false);
  MdpBuilder& add(std::string_view state, std::string_view action, std::string_view next_state,
                  const Real& probability, const Real& reward, bool terminated = false);

  /// Orders all-integer labels by value, drops outcomes of probability 0, and adds up those that
  /// agree in next state, reward and termination. Throws InputError unless there are rows and each
  /// pair's probabilities are nonnegative and sum to exactly 1.
  [[nodiscard]] Mdp build() &&;
};

}  // namespace rloracle
