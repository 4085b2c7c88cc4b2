#include "rloracle/moments/moments.hpp"
#include "rloracle/rules/linear_steps.hpp"
#include "rloracle/rules/updates.hpp"

namespace rloracle {

Moments td_error_moments(const Experiment& experiment, Bootstrap bootstrap, bool two_tables) {
  Moments moments;
  for (const std::vector<LinearStep>& steps : frozen_steps(experiment, bootstrap, two_tables)) {
    Rational mean;
    Rational square;
    for (const LinearStep& step : steps) {
      Rational next;
      for (const Weighted& read : step.reads) next += read.weight * experiment.entry(read.index);
      const Rational error = td_error(
          Step<Rational>{experiment.entry(step.entry), step.reward, next}, experiment.discount);
      mean += step.probability * error;
      square += step.probability * error * error;
    }
    moments.mean.emplace_back(mean);
    moments.variance.emplace_back(square - mean * mean);
  }
  return moments;
}

}  // namespace rloracle
