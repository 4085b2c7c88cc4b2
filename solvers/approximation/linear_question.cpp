#include <algorithm>

#include <fmt/format.h>

#include "rloracle/approximation/linear_values.hpp"
#include "rloracle/core/errors.hpp"

namespace rloracle {
namespace {

void require_features(const Mdp& mdp, const LinearQuestion& question) {
  const auto& features = question.features;
  if (features.size() != mdp.state_count()) {
    throw InputError(fmt::format(
        "the features have {} rows; give one for each of the {} states, terminal ones included",
        features.size(), mdp.state_count()));
  }
  const std::size_t width = features[0].size();
  if (width == 0 || std::ranges::any_of(features, [&](auto& row) { return row.size() != width; })) {
    throw InputError("give every state the same number of features, at least one");
  }
  require_linear_width(width);
  if (!question.weights.empty() && question.weights.size() != width) {
    throw InputError(fmt::format("there are {} weights; give one for each of the {} features",
                                 question.weights.size(), width));
  }
}

void require_weighting(const Mdp& mdp, const std::vector<Rational>& weighting) {
  if (weighting.size() != mdp.state_count()) {
    throw InputError(fmt::format("the weighting has {} entries; give one for each of the {} states",
                                 weighting.size(), mdp.state_count()));
  }
  bool any = false;
  for (Index state = 0; state < weighting.size(); ++state) {
    if (weighting[state] < 0) {
      throw InputError(fmt::format("the weighting is negative in state {}; give 0 or more",
                                   quoted_text(mdp.states()[state])));
    }
    any = any || (weighting[state] > 0 && !mdp.is_terminal(state));
  }
  if (!any) throw InputError("the weighting is 0 in every state with actions; weight one of them");
}

}  // namespace

void require_well_formed(const Mdp& mdp, const LinearQuestion& question) {
  require_features(mdp, question);
  if (question.weighting) require_weighting(mdp, *question.weighting);
  if (!mdp.is_exact() || !question.policy.pool().is_exact() ||
      (question.behaviour && !question.behaviour->pool().is_exact()) ||
      (question.start && !question.start->is_exact())) {
    throw InputError(
        "linear values are offered only where every number is a fraction, and the input holds "
        "formulas; round them");
  }
  if (std::min(question.discount, question.lambda) < 0 ||
      std::max(question.discount, question.lambda) > 1) {
    throw InputError("the discount and lambda must be from 0 to 1");
  }
  if (question.step_size && *question.step_size <= 0) {
    throw InputError("the step size must be above 0");
  }
  if (question.steps && !question.step_size) {
    throw InputError("steps need a step size; give one, as in --step-size 0.01");
  }
  if (question.steps > std::size_t{most_expected_updates}) {
    throw LimitError(fmt::format("take at most {} steps", most_expected_updates));
  }
}

void require_linear_width(std::size_t features) {
  if (features <= most_features) return;
  throw LimitError(fmt::format("there are {} features; use at most {}", features, most_features));
}

}  // namespace rloracle
