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
    Fault{.name = "whole-episode-return",
          .parts = part::score | part::lookahead,
          .needs = trait::continuation,
          .convention = true,
          .remedy = "Weight each score by the rewards that follow it, which keeps the mean.",
          .exposed_by = "a reward before a later choice",
          .vary = [](Variation& v) { v.uses_whole_return = true; }},
    Fault{.name = "every-visit-mc",
          .parts = part::visits,
          .needs = trait::continuation,
          .convention = true,
          .remedy = "Count only the return that follows the first visit to a state.",
          .exposed_by = "a state that recurs in an episode",
          .vary = [](Variation& v) { v.counts_every_visit = true; }},
    Fault{
        .name = "data-dependent-scaling",
        .parts = part::group,
        .convention = true,
        .remedy = "Subtract the mean of the other returns, and divide by nothing that was sampled.",
        .exposed_by = "a group whose episodes differ in return and in length",
        .vary = [](Variation& v) { v.advantage_scale = AdvantageScale::group_deviation; },
        .vary_otherwise = [](Variation& v) { v.advantage_scale = AdvantageScale::episode_length; },
        .vary_thirdly = [](Variation& v) { v.baseline_includes_own_return = true; },
        .form_names = {"deviation", "length", "own-return"}},
    Fault{.name = "one-sample-batch",
          .parts = part::group,
          .remedy =
              "In a group of one, take the mean of no other returns as 0, and its own mean as "
              "the return.",
          .exposed_by = "a group of one episode",
          .vary = [](Variation& v) { v.lone_sample = LoneSample::as_other_baseline; },
          .vary_otherwise = [](Variation& v) { v.lone_sample = LoneSample::not_a_number; }},
    Fault{.name = "samples-cross-paired",
          .parts = part::weighted_scores,
          .remedy = "Give scores and weights the same shape, so that each meets only its own.",
          .exposed_by = "two samples that differ in both score and weight",
          .vary = [](Variation& v) { v.pairs_samples_crosswise = true; }},
    Fault{.name = "reduced-over-wrong-axis",
          .parts = part::group,
          .remedy = "Work along the right axis: returns along time, baselines over the samples.",
          .exposed_by = "a group whose episodes differ in return",
          .vary = [](Variation& v) { v.centres_along_time = true; }},
    Fault{.name = "entropy-sign",
          .parts = part::entropy_bonus,
          .remedy = "The entropy is minus the sum of p log p, and a loss subtracts it.",
          .exposed_by = "a positive entropy coefficient",
          .vary = [](Variation& v) { v.penalises_entropy = true; }},
    Fault{.name = "ppo-min-before-advantage",
          .parts = part::clip,
          .remedy = "Multiply both ratios by the advantage, and then take the minimum.",
          .exposed_by = "a negative advantage with a ratio outside the band",
          .vary = [](Variation& v) { v.takes_minimum_of_ratios = true; }},
    Fault{.name = "wrong-discount",
          .needs = trait::continuation,
          .remedy = "Use the discount that was declared.",
          .exposed_by = "a step that goes on in a state whose entries are not zero"},
};

}  // namespace

std::span<const Fault> episode_faults() { return known_episode_faults; }

}  // namespace rloracle
