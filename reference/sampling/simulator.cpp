#include "rloracle/sampling/simulator.hpp"

#include <algorithm>

namespace rloracle {

Simulator::Simulator(const Chain& chain, const StateDistribution& start) : starts_(support(start)) {
  std::vector<Rational> shares;
  for (const std::vector<Arc>& arcs : chain) {
    for (const Arc& arc : arcs) {
      shares.push_back(arc.probability);
      moves_.push_back({to_double(arc.reward), {}, arc.pair, arc.next_state, arc.terminated});
    }
    arcs_.push_back(tables_.add(shares));
    shares.clear();
  }
  for (Move& move : moves_) move.onward = arcs_[move.next_state];
  for (const Index state : starts_) shares.push_back(start[state]);
  start_ = tables_.add(shares);
}

Environment::Environment(const Experiment& experiment)
    : mdp_(experiment.mdp), rewards_(mdp_->rewards().doubles()) {
  std::vector<Rational> shares;
  for (Index state = 0; state < mdp_->state_count(); ++state) {
    for (const Index pair : mdp_->pairs(state)) shares.push_back(experiment.policy[pair]);
    pairs_.push_back(tables_.add(shares));  // first, so that an item's number is its pair's
    shares.clear();
  }
  for (Index pair = 0; pair < mdp_->pair_count(); ++pair) {
    for (const Outcome& outcome : mdp_->outcomes(pair))
      shares.push_back(mdp_->probability(outcome));
    outcomes_.push_back(tables_.add(shares));
    shares.clear();
  }
}

}  // namespace rloracle
