#include "rloracle/control/backward_induction.hpp"

#include "rloracle/control/choices.hpp"
#include "rloracle/values/matrices.hpp"
#include "rloracle/values/recursion.hpp"

namespace rloracle {

HorizonOptimum optimal_within(const Mdp& mdp, const Rational& discount, std::size_t horizon,
                              const Accuracy& accuracy) {
  const auto problem = control::DecisionProblem::of(mdp, discount);
  Recursion values(EnclosureVector(mdp.state_count()), horizon - 1, accuracy.finer(1));
  values.run([&](const EnclosureVector& v) {
    const EnclosureVector q = problem.backup(v);
    return gather(q, control::best_rows(problem.choices, q));
  });
  EnclosureVector q = problem.backup(values.centre());
  std::vector<Index> best = control::best_rows(problem.choices, q);
  const Rational margin = 2 * values.error();
  std::vector<bool> optimal = control::rows_near_best(problem.choices, q, best, margin);
  q.widen(values.error());
  EnclosureVector v = gather(q, best);
  return {{std::move(v), {std::move(optimal), std::move(best), margin}}, std::move(q)};
}

}  // namespace rloracle
