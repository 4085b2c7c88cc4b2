// Estimators that are made from whole episodes.

#include <array>

#include "rloracle/judge/estimators.hpp"

namespace rloracle {
namespace {

constexpr std::array known_episode_estimators = {
    Estimator{"return", Shape::by_state, 0, TableUse::none,
              [](const Experiment& e) { return return_moments(e, beyond_doubles(e)); },
              return_sampler, effective_horizon},
    Estimator{"reinforce", Shape::by_pair, part::score, TableUse::baseline,
              [](const Experiment& e) { return reinforce_moments(e, beyond_doubles(e)); },
              reinforce_sampler, effective_horizon},
};

}  // namespace

std::span<const Estimator> episode_estimators() { return known_episode_estimators; }

}  // namespace rloracle
