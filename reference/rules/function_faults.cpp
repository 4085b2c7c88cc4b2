#include "rloracle/rules/function_faults.hpp"

#include <array>

namespace rloracle {
namespace {

constexpr std::array known_function_faults = {
    Fault{.name = "masked-step-in-recursion",
          .remedy = "Skip masked steps: they add nothing, and the running sum passes through them.",
          .exposed_by = "a masked step between two real ones"},
    Fault{.name = "token-mask-ignored",
          .remedy = "Give masked tokens an advantage of 0.",
          .exposed_by = "a masked token"},
    Fault{.name = "nstep-first-flag",
          .remedy =
              "Drop the bootstrap if the last step taken terminates, not only if the first does.",
          .exposed_by = "a termination after the first of the n steps"},
    Fault{.name = "retrace-ratio-wrong-step",
          .remedy = "Cut the trace by the ratio of the next action, not of the step's own.",
          .exposed_by = "two consecutive steps with different ratios"},
    Fault{.name = "ratio-not-clipped",
          .remedy = "Cap each ratio at its own threshold.",
          .exposed_by = "a ratio above the threshold"},
    Fault{.name = "std-as-variance",
          .remedy =
              "Use sigma = exp(log_std): divide the square by 2 sigma^2, and subtract log sigma.",
          .exposed_by = "a deviation other than 1"},
    Fault{.name = "tanh-correction-wrong",
          .remedy = "Subtract log(1 - tanh(u)^2) once, at the unsquashed u, and only if the policy "
                    "squashes.",
          .exposed_by = "an action near the bounds, and a scale other than 1"},
    Fault{.name = "integer-rewards",
          .remedy =
              "Convert the rewards to floats first; an array made like them holds only integers.",
          .exposed_by = "rewards in an array of integers"},
    Fault{
        .name = "mcts-wrong-perspective",
        .remedy = "Give each move the return of the player who makes it: values and rewards change "
                  "sign exactly when the player to move changes.",
        .exposed_by = "a forced win at depth 2, a reward on the way, and a player who moves twice"},
    Fault{.name = "puct-total-for-mean",
          .remedy = "Divide a move's value sum by its visits.",
          .exposed_by = "a move with several visits"},
    Fault{.name = "puct-parent-plus-one",
          .convention = true,
          .remedy = "Take the root of the sum of the moves' visits, without the visit that "
                    "expanded the node.",
          .exposed_by = "a node with few visits"},
    Fault{.name = "puct-unvisited",
          .convention = true,
          .remedy = "Give a move without visits the value 0.",
          .exposed_by = "a move without visits beside one with some"},
    Fault{.name = "puct-growing-constant",
          .convention = true,
          .remedy = "Do not add log((N + 19653) / 19652) to the constant.",
          .exposed_by = "a node with thousands of visits"},
    Fault{.name = "puct-ties",
          .convention = true,
          .remedy = "Declare the rule that the search follows at a node without visits, or none.",
          .exposed_by = "a node without visits"},
    Fault{.name = "mcts-child-perspective",
          .convention = true,
          .remedy = "Keep a move's values for the player who makes it. If they are kept for the "
                    "next player, selection and backup must both do so.",
          .exposed_by = "a value other than 0"},
    Fault{.name = "mcts-transpositions",
          .convention = true,
          .remedy = "Keep statistics by path, and not by position.",
          .exposed_by = "a position that two orders of moves reach"},
    Fault{.name = "kl-value-differentiated",
          .convention = true,
          .remedy = "Weight the score by log(pi / pi_ref); the sampled term has the gradient of "
                    "the reverse KL.",
          .exposed_by = "a policy far from the reference"},
    Fault{.name = "kl-reversed",
          .convention = true,
          .remedy = "Take the mean under the first distribution.",
          .exposed_by = "two distributions that differ"},
    Fault{.name = "kl-estimator",
          .convention = true,
          .remedy = "Use r - 1 - log r.",
          .exposed_by = "a ratio other than 1"},
    Fault{.name = "dual-clip",
          .convention = true,
          .remedy = "Put no floor under the objective of a negative advantage.",
          .exposed_by = "a negative advantage with a large ratio"},
    Fault{.name = "asymmetric-clip",
          .convention = true,
          .remedy = "Clip as far above 1 as below.",
          .exposed_by = "a positive advantage with a ratio above the band"},
    Fault{.name = "clipped-value-only",
          .convention = true,
          .remedy = "Take the greater of the clipped and the plain squared error.",
          .exposed_by = "a value that has moved away from its target by more than the clip"},
    Fault{.name = "population-deviation",
          .convention = true,
          .remedy = "Divide the squared deviations by n - 1.",
          .exposed_by = "a small batch"},
    Fault{.name = "epsilon-placement",
          .convention = true,
          .remedy = "Add epsilon to the deviation.",
          .exposed_by = "a deviation that is not far above epsilon"},
    Fault{.name = "no-deviation",
          .convention = true,
          .remedy = "Divide by the deviation.",
          .exposed_by = "a deviation other than 1"},
    Fault{.name = "lone-sample-unchanged",
          .convention = true,
          .remedy = "Return 0 for a batch of one.",
          .exposed_by = "a batch of one"},
    Fault{.name = "tanh-scale-dropped",
          .convention = true,
          .remedy = "Subtract log(scale) for each dimension.",
          .exposed_by = "a scale other than 1"},
    Fault{.name = "tanh-epsilon",
          .convention = true,
          .remedy = "Add nothing inside the logarithm of the correction.",
          .exposed_by = "an action near the bounds"},
};

}  // namespace

std::span<const Fault> function_faults() { return known_function_faults; }

const Fault& declared_fault(std::string_view name) {
  for (const Fault& fault : function_faults()) {
    if (fault.name == name) return fault;
  }
  return fault_named(name, ~Parts{0});
}

}  // namespace rloracle
