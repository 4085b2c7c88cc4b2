#include "rloracle/values/horizon.hpp"

#include "rloracle/values/matrices.hpp"
#include "rloracle/values/occupancy.hpp"
#include "rloracle/values/recursion.hpp"

namespace rloracle {

EnclosureVector values_within(const Mdp& mdp, const Policy& policy, const Rational& discount,
                              std::size_t horizon, const Accuracy& accuracy,
                              const StepVisitor& visit) {
  const SparseMatrix transitions = state_transitions(mdp, policy, discount);
  const EnclosureVector rewards = state_rewards(mdp, policy);
  const auto backup = [&](const EnclosureVector& v) { return apply(transitions, v, rewards); };
  Recursion values(EnclosureVector(mdp.state_count()), horizon, accuracy);
  if (!visit) values.run(backup);
  for (std::size_t left = 0; visit && left < horizon; ++left) {
    visit(values.enclosure());
    values.advance(backup);
  }
  return widened_where_acting(mdp, values.centre(), values.error());
}

EnclosureVector occupancy_within(const Mdp& mdp, const Policy& policy, const Rational& discount,
                                 const StateDistribution& start, std::size_t horizon,
                                 const Accuracy& accuracy, const StepVisitor& visit) {
  const SparseMatrix inflow = state_transitions(mdp, policy, discount).transposed();
  const EnclosureVector first = acting_start(mdp, start);
  if (visit) {
    Recursion term(first, horizon, accuracy, Recursion::sum_of_entries);
    for (std::size_t t = 0; t < horizon; ++t) {
      visit(term.enclosure());
      term.advance([&](const EnclosureVector& x) { return apply(inflow, x); });
    }
  }
  Recursion sum(EnclosureVector(first.size()), horizon, accuracy, Recursion::sum_of_entries);
  sum.run([&](const EnclosureVector& x) { return apply(inflow, x, first); });
  return widened_where_acting(mdp, sum.centre(), sum.error());
}

}  // namespace rloracle
