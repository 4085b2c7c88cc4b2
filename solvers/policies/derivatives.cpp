#include "rloracle/policies/derivatives.hpp"

#include <algorithm>

#include "rloracle/solve/solve.hpp"

namespace rloracle {

PolicyDerivatives policy_derivatives(const Mdp& mdp, const Policy& policy, const Rational& discount,
                                     const StateDistribution& start, const LogitFeatures* features,
                                     long digits) {
  Question question{
      .discount = discount,
      .policy = policy,
      .start = start,
      .quantities = {Quantity::q, Quantity::occupancy, Quantity::objective, Quantity::gradient}};
  const Rational widest = power(10, -digits) / 2;
  const auto is_narrow = [&](const Enclosure& x) { return x.width() <= widest; };
  for (long guard = 10;; guard *= 2) {
    const Solution solution = solve(mdp, question);
    const std::vector<Enclosure> occupancy = solution.values.at(Quantity::occupancy).enclosures();
    PolicyDerivatives result{solution.values.at(Quantity::objective)[0],
                             solution.values.at(Quantity::q).enclosures(),
                             solution.values.at(Quantity::gradient).enclosures()};
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      result.by_probability[pair] = occupancy[mdp.state_of(pair)] * result.by_probability[pair];
    }
    if (features != nullptr) result.by_parameter = features->chained<Enclosure>(result.by_logit);
    if (is_narrow(result.objective) && std::ranges::all_of(result.by_probability, is_narrow) &&
        std::ranges::all_of(result.by_logit, is_narrow) &&
        std::ranges::all_of(result.by_parameter, is_narrow)) {
      return result;
    }
    question.digits = digits + guard;
  }
}

}  // namespace rloracle
