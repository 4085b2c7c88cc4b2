// Times solve(). The methods are "uniform", for that policy's values, and "optimal".

#include "rloracle/solve/solve.hpp"
#include "trial.hpp"

namespace rloracle::benchmarks {
namespace {

void time_rloracle(const Trial& trial) {
  Question question{.discount = trial.discount, .quantities = {Quantity::v}};
  if (trial.method == "uniform") {
    question.policy = Policy::uniform(trial.mdp);
  } else if (trial.method != "optimal") {
    throw std::invalid_argument("the methods are uniform and optimal");
  }
  const auto values = [](const Solution& solution) {
    return solution.values.at(Quantity::v).midpoints();
  };
  if (trial.digits > 0) {
    question.digits = trial.digits;
    measure(trial, [&] { return solve(trial.mdp, question); }, values);
  } else {
    // The peers' fractions are in lowest terms, so reducing ours is part of the work.
    question.exact = true;
    measure(trial, [&] { return values(solve(trial.mdp, question)); }, std::identity());
  }
}

}  // namespace
}  // namespace rloracle::benchmarks

int main(int count, char** arguments) {
  return rloracle::benchmarks::run_trial(count, arguments, rloracle::benchmarks::time_rloracle);
}
