#include "rloracle/values/occupancy.hpp"

#include "rloracle/linear/solve.hpp"
#include "rloracle/values/closed_classes.hpp"
#include "rloracle/values/matrices.hpp"

namespace rloracle {

EnclosureVector acting_start(const Mdp& mdp, const StateDistribution& start) {
  return widened_where_acting(mdp, over_one_denominator(start), 0);
}

Occupancy occupancy(const Mdp& mdp, const Policy& policy, const Rational& discount,
                    const StateDistribution& start, const Accuracy& accuracy) {
  const SparseMatrix outflow = state_transitions(mdp, policy, discount);
  SparseMatrix inflow = outflow.transposed();
  EnclosureVector arrivals = acting_start(mdp, start);
  Occupancy result;
  for (const Rational& chance : start) result.visited.push_back(chance != 0);
  mark_reachable(outflow.pattern(), result.visited);
  if (discount == 1) {
    // Nothing flows out of a closed class, so dropping it changes no other state.
    const ChainStructure chain(mdp, policy);
    std::vector<Index> transient(mdp.state_count(), no_index);
    for (Index state = 0; state < mdp.state_count(); ++state) {
      if (!chain.recurrent[state]) transient[state] = state;
      if (chain.recurrent[state] && result.visited[state]) result.endless.push_back(state);
    }
    inflow = inflow.select(transient);
    arrivals = gather(arrivals, transient);
  }
  result.finite_visits = solve_linear(inflow, arrivals, accuracy);
  return result;
}

}  // namespace rloracle
