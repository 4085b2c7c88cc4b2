#include "rloracle/claims/policy_change.hpp"

#include <fmt/format.h>

#include "rloracle/core/changed_rewards.hpp"
#include "rloracle/core/errors.hpp"
#include "rloracle/core/number_text.hpp"
#include "rloracle/solve/solve.hpp"

namespace rloracle {

// One policy's advantages are linear in r, and it is optimal until one of them passes 0.
Rational nearest_policy_change(const Mdp& mdp, const Rational& discount, const Rational& varied,
                               const Rational& near) {
  if (std::ranges::count(mdp.rewards().values(), varied) == 0) {
    throw InputError(
        fmt::format("no reward of the model is {}; name the one that is to vary", to_text(varied)));
  }
  const auto solve_at = [&](const Rational& reward, const std::optional<Policy>& policy) {
    return solve(
        with_rewards(mdp, [&](const Rational& paid) { return paid == varied ? reward : paid; }),
        {.discount = discount,
         .policy = policy,
         .quantities = {Quantity::v, Quantity::advantage},
         .exact = true});
  };
  const Solution here = solve_at(near, std::nullopt);
  const Policy policy = Policy::deterministic(mdp, here.control->chosen);
  const std::vector<Rational> advantage = here.values.at(Quantity::advantage).midpoints();
  const std::vector<Rational> further =
      solve_at(near + 1, policy).values.at(Quantity::advantage).midpoints();
  std::optional<Rational> shift;
  for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
    if (further[pair] == advantage[pair]) continue;
    const Rational crossing = advantage[pair] / (advantage[pair] - further[pair]);
    if (!shift || abs(crossing) < abs(*shift)) shift = crossing;
  }
  if (!shift) throw DomainError("the optimal policy is the same whatever that reward is");

  // At γ = 1, never ending can become better without any advantage showing it. But v* is convex in
  // r, so a policy that is optimal at both ends of a stretch is optimal all along it.
  Rational change = near + *shift;
  if (solve_at(change, policy).values.at(Quantity::v).midpoints() !=
      solve_at(change, std::nullopt).values.at(Quantity::v).midpoints()) {
    throw DomainError("near that reward it pays never to end the episode; give a gamma below 1");
  }
  return change;
}

}  // namespace rloracle
