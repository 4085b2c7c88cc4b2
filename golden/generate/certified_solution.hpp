#pragma once

#include <map>
#include <string>
#include <vector>

#include "rloracle/core/solution.hpp"

namespace rloracle {

/// An answer with what the verifier needs to prove it.
struct CertifiedSolution {
  /// The question's quantities, and no others.
  Solution solution;
  /// The text of each state's number, by the list's name.
  std::map<std::string, std::vector<std::string>> lists;
};

[[nodiscard]] CertifiedSolution solve_with_certificate(const Mdp& mdp, const Question& question);

/// Row s is the exact occupancy of an episode from s, and 0 in closed classes at γ = 1.
[[nodiscard]] std::vector<std::vector<Rational>> visit_table(const Mdp& mdp, const Policy& policy,
                                                             const Rational& discount);

/// Each entry rounded to `digits` + 1 places, give or take one unit of the last. If `fine` has a
/// few more digits, that leaves nearly half a unit on each side for the verifier's error bounds.
[[nodiscard]] EnclosureVector with_margin(const EnclosureVector& fine, long digits);

}  // namespace rloracle
