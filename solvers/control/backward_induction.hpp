#pragma once

#include "rloracle/control/optimal.hpp"

namespace rloracle {

struct HorizonOptimum : Optimum {
  EnclosureVector q;
};

/// v* and q* with `horizon` steps left, at least one, and the best first actions.
[[nodiscard]] HorizonOptimum optimal_within(const Mdp& mdp, const Rational& discount,
                                            std::size_t horizon, const Accuracy& accuracy);

}  // namespace rloracle
