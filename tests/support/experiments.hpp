#pragma once

#include "rloracle/core/model.hpp"
#include "rloracle/rules/experiment.hpp"

namespace rloracle::testing {

/// The uniform policy, with the model's own discount and start.
inline Experiment uniform_experiment(const Model& model) {
  return {&model.mdp, Policy::uniform(model.mdp), *model.discount, model.start};
}

}  // namespace rloracle::testing
