#pragma once

#include <map>
#include <string>

#include "rloracle/core/solution.hpp"

namespace rloracle {

struct CertificateList {
  EnclosureVector values;
  /// The decimal places to write; empty for fractions.
  std::optional<long> places;
};

/// The lists that prove average reward, the episode length and the stationary distribution, as far
/// as the question asks for those. `fine` answers it, to more digits than its own.
[[nodiscard]] std::map<std::string, CertificateList> long_run_lists(const Mdp& mdp,
                                                                    const Question& question,
                                                                    const Solution& fine);

}  // namespace rloracle
