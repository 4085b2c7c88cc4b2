#pragma once

#include <map>

#include "rloracle/cases/catalogue.hpp"

namespace rloracle {

/// A value for each of a generator's parameters.
using CaseSettings = std::map<std::string, Rational>;

struct CaseGenerator {
  std::string name;
  std::vector<CaseParameter> parameters;
  /// Leaves the model's name to the catalogue.
  Model (*build)(const CaseSettings&);
};

// Each list is in the file of its name, beside its generators.
[[nodiscard]] std::vector<CaseGenerator> gridworlds();
[[nodiscard]] std::vector<CaseGenerator> walks();

/// The distribution that always starts in the state of this name.
[[nodiscard]] StateDistribution start_in(const Mdp& mdp, std::string_view state);

}  // namespace rloracle
