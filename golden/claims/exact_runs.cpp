#include "rloracle/claims/exact_runs.hpp"

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/iterative/sweeper.hpp"

namespace rloracle {

long sweeps_until(const Mdp& mdp, const Question& question, bool in_place,
                  const Rational& tolerance) {
  constexpr long most_sweeps = 20'000;
  constexpr double most_bit_steps = 1e11;
  if (tolerance <= 0) throw InputError("the tolerance must be above 0");
  iterative::Sweeper sweeper(mdp, question.policy, question.discount, in_place);
  sweeper.start_exactly(std::vector<Rational>(mdp.state_count()));
  double work = 0;
  long sweeps = 1;
  for (; sweeper.sweep() >= tolerance; ++sweeps) {
    work += (64 + sweeper.exact_growth() * double(sweeps)) * double(mdp.outcome_count());
    if (sweeps == most_sweeps || work > most_bit_steps) {
      throw LimitError(
          fmt::format("{} exact sweeps, the most for this model, did not meet the "
                      "tolerance; claim the values of a sweep with sweeps=K",
                      sweeps));
    }
  }
  return sweeps;
}

std::vector<Rational> states_after(const Mdp& mdp, std::vector<Rational> start,
                                   std::span<const Index> plan) {
  std::vector<Rational> ended(mdp.state_count());
  std::vector<Rational> running = std::move(start);
  for (const Index action : plan) {
    std::vector<Rational> next(mdp.state_count());
    for (Index state = 0; state < mdp.state_count(); ++state) {
      if (running[state] == 0 || mdp.is_terminal(state)) {
        ended[state] += running[state];
        continue;
      }
      const std::optional<Index> pair = mdp.find_pair(state, action);
      if (!pair) {
        throw DomainError(fmt::format("the plan can take {} in state {}, which has no such action",
                                      quoted_text(mdp.actions()[action]),
                                      quoted_text(mdp.states()[state])));
      }
      for (const Outcome& outcome : mdp.outcomes(*pair)) {
        (outcome.terminated ? ended : next)[outcome.next_state] +=
            running[state] * mdp.probability(outcome);
      }
    }
    running = std::move(next);
  }
  for (Index state = 0; state < mdp.state_count(); ++state) ended[state] += running[state];
  return ended;
}

}  // namespace rloracle
