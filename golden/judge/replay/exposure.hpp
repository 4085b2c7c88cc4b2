#pragma once

#include <algorithm>

#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/rules/minibatch_learner.hpp"

namespace rloracle {

/// Which faults the part of the task that the log's states lead to could ever expose.
class Exposure {
 public:
  Exposure(const Experiment& experiment, const LearnerSetup& setup, const ReplayInput& input,
           const std::vector<Experience>& steps)
      : setup_(setup), variation_(experiment.variation) {
    const Mdp& mdp = *experiment.mdp;
    if (experiment.time_limit || std::ranges::any_of(steps, &Experience::truncated)) {
      traits_ |= trait::time_limit;
    }
    if (experiment.discount > 0) traits_ |= trait::positive_discount;
    std::vector<bool> reached(mdp.state_count());
    std::vector<Index> pending;
    pending.reserve(steps.size());
    for (const Experience& step : steps) pending.push_back(step.from.state);
    while (!pending.empty()) {
      const Index state = pending.back();
      pending.pop_back();
      if (reached[state]) continue;
      reached[state] = true;
      for (const Index pair : mdp.pairs(state)) {
        for (const Outcome& outcome : mdp.outcomes(pair)) {
          traits_ |= outcome.terminated ? trait::termination : trait::continuation;
          if (outcome.terminated) continue;
          pending.push_back(outcome.next_state);
          if (outcome.next_state != state) traits_ |= trait::movement;
          if (mdp.pairs(outcome.next_state).size() > 1) traits_ |= trait::choice;
        }
      }
      if (setup.learner.by_action() && has_rival_entry(mdp, input.initial, state)) {
        traits_ |= trait::masked_entry;
      }
    }
    if (!has(trait::termination) && !has(trait::time_limit)) idle_ |= part::episode_stream;
    if (experiment.discount == 1) idle_ |= part::n_steps | part::score;
    if (experiment.lookahead == 1) idle_ |= part::n_steps;
    if (experiment.lambda == 0) idle_ |= part::trace;
    if (experiment.exploration == 0) idle_ |= part::expectation;
    if (setup.policy == setup.behaviour) idle_ |= part::ratio;
    if (!input.log.is_one_stream()) idle_ |= part::next_action;
    one_step_windows_ = experiment.lookahead == 1;
    if (setup.minibatches.batch_size == 1) idle_ |= part::weighted_scores;
    copy_is_current_ = setup.learner.takes_minibatches() && setup.minibatches.target_every == 1 &&
                       setup.minibatches.polyak == 1;
    if (copy_is_current_) idle_ |= part::two_tables;
  }

  [[nodiscard]] bool can_show(const Fault& fault) const {
    if (fault.convention) {
      // One that is declared, or changes nothing, is not looked for in its other forms.
      Variation form = variation_;
      form.add(fault);
      if (!can_show(form)) return false;
    }
    return has(fault.needs) && (fault.parts & idle_) == 0;
  }
  /// Whether this form of a fault departs from the declared rules in a way that could show.
  [[nodiscard]] bool can_show(Variation form) const {
    if (!has(trait::time_limit)) {
      form = form.without(fault::return_crosses_episode["truncation"],
                          fault::trace_not_reset["truncation"]);
    }
    if (one_step_windows_) form = form.without(fault::return_crosses_episode);
    if (copy_is_current_) form = form.without(fault::target_copy_wrong["online"]);
    return form != variation_ && !only_restates_scale(form);
  }

 private:
  [[nodiscard]] bool has(Traits traits) const { return (traits & ~traits_) == 0; }

  /// Whether the form differs only in how the loss is scaled, and comes to the same scale.
  [[nodiscard]] bool only_restates_scale(const Variation& form) const {
    const auto unscaled = [](const Variation& variation) {
      return variation.without(fault::summed_loss, fault::half_squared_error, fault::smooth_l1);
    };
    return unscaled(form) == unscaled(variation_) &&
           loss_scale(setup_, form) == loss_scale(setup_, variation_);
  }

  /// Whether an unavailable action has an entry, and not one so low that it is clearly a mask.
  static bool has_rival_entry(const Mdp& mdp, const LearnerTable& table, Index state) {
    constexpr double mask = -1e6;
    const Index width = mdp.actions().size();
    for (Index action = 0; action < width; ++action) {
      if (table[state * width + action] > mask && !mdp.find_pair(state, action)) return true;
    }
    return false;
  }

  const LearnerSetup& setup_;
  Variation variation_;
  Traits traits_ = 0;
  /// Parts that the settings leave with nothing to do.
  Parts idle_ = 0;
  bool one_step_windows_ = false;
  /// DQN's target copy is refreshed in full after every update.
  bool copy_is_current_ = false;
};

}  // namespace rloracle
