// Faults in returns and policy gradients.

#include <array>

#include "rloracle/rules/faults.hpp"

namespace rloracle {
namespace {

constexpr std::array known_episode_faults = {
    Fault{.name = "return-crosses-episode",
          .parts = part::lookahead | part::episode_stream,
          .needs = trait::positive_discount,
          .remedy = "Stop the sum at every end of an episode, truncations included.",
          .exposed_by = "an end of an episode with another step after it",
          .vary = [](Variation& v) { v.returns_run_past = RunsPast::truncation; },
          .vary_otherwise = [](Variation& v) { v.returns_run_past = RunsPast::any_end; }},
    Fault{.name = "nstep-bootstrap-discount",
          .parts = part::n_steps,
          .needs = trait::continuation | trait::positive_discount,
          .remedy = "Weight the bootstrap by gamma^m, where m is the number of steps really taken.",
          .exposed_by = "two steps of one episode that lead to a state whose entries are not zero",
          .vary = [](Variation& v) { v.bootstrap_weight = BootstrapWeight::discount; },
          .vary_otherwise = [](Variation& v) { v.bootstrap_weight = BootstrapWeight::one; }},
    Fault{.name = "reward-shifted",
          .parts = part::lookahead,
          .remedy = "Give each step the reward that its own action produced, not the one before.",
          .exposed_by = "two consecutive steps with different rewards",
          .vary = [](Variation& v) { v.uses_previous_reward = true; }},
    Fault{.name = "ratio-inverted",
          .parts = part::ratio,
          .remedy = "Divide the target policy's probability by the behaviour policy's.",
          .exposed_by = "an action to which the two policies give different probabilities",
          .vary = [](Variation& v) { v.inverts_ratio = true; }},
    Fault{.name = "gamma-t-dropped",
          .parts = part::score,
          .needs = trait::continuation,
          .convention = true,
          .remedy = "Weight the term of step t by gamma^t.",
          .exposed_by = "a choice after the first step",
          .vary = [](Variation& v) { v.drops_step_discount = true; }},
    Fault{.name = "wrong-discount",
          .needs = trait::continuation,
          .remedy = "Use the discount that was declared.",
          .exposed_by = "a step that goes on in a state whose entries are not zero"},
};

}  // namespace

std::span<const Fault> episode_faults() { return known_episode_faults; }

}  // namespace rloracle
