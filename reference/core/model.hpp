#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rloracle/core/policy.hpp"
#include "rloracle/core/settings.hpp"

namespace rloracle {

/// Rows of cells, top first. A cell holds a state, or nothing where there is a wall.
using GridLayout = std::vector<std::vector<std::optional<Index>>>;

/// An Mdp with what a JSON model or a catalogue case says about it.
struct Model {
  Mdp mdp;
  std::string name;
  std::string description;
  std::string source;
  std::optional<Rational> discount;
  std::optional<StateDistribution> start;
  std::map<std::string, Policy> policies;
  /// By state, all of one length; or empty.
  std::vector<std::vector<Rational>> features;
  GridLayout grid;
  /// The default settings of checks on this model.
  std::optional<Settings> probe;
};

/// Lines that tell the user how their input was taken; the command line prints them on standard
/// error.
using Notices = std::vector<std::string>;

}  // namespace rloracle
