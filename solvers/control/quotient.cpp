#include "rloracle/control/quotient.hpp"

#include <algorithm>

namespace rloracle::control {
namespace {

std::vector<bool> pairs_that_pay_nothing(const Mdp& mdp) {
  std::vector<bool> free(mdp.pair_count());
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    free[pair] = std::ranges::all_of(
        mdp.outcomes(pair), [&](const Outcome& outcome) { return mdp.reward(outcome).is_zero(); });
  }
  return free;
}

DecisionProblem collapse(const DecisionProblem& whole, const EndComponents& loops,
                         std::vector<Index>& image, std::vector<Index>& pair_of) {
  const Index size = whole.choices.state_count();
  Graph stands_for;
  for (Index state = 0; state < size; ++state) {
    image.push_back(loops.leader[state] == no_index ? state : loops.leader[state]);
    stands_for.target.push_back(image.back());
    stands_for.end_list();
  }
  const Graph members = reversed(stands_for, size);
  Choices choices{{0}, {}};
  const auto add_row = [&](Index pair) {
    pair_of.push_back(pair);
    choices.may_end.push_back(pair == no_index || whole.choices.may_end[pair]);
  };
  for (Index state = 0; state < size; ++state) {
    for (const Index member : members[state]) {
      for (const Index pair : whole.choices.rows(member)) {
        if (!loops.stays[pair]) add_row(pair);
      }
    }
    if (loops.leader[state] == state) add_row(no_index);
    choices.first_row.push_back(static_cast<Index>(pair_of.size()));
  }
  return {std::move(choices), whole.transitions.select(pair_of, image, size),
          gather(whole.rewards, pair_of)};
}

}  // namespace

Quotient::Quotient(const Mdp& mdp, const DecisionProblem& whole)
    : loops(
          end_components(whole.choices, whole.transitions.pattern(), pairs_that_pay_nothing(mdp))),
      problem(collapse(whole, loops, image, pair_of)) {}

}  // namespace rloracle::control
