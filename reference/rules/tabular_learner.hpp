#pragma once

#include <cmath>
#include <vector>

#include "rloracle/rules/action_values.hpp"
#include "rloracle/rules/episode_rules.hpp"
#include "rloracle/rules/learner_setup.hpp"
#include "rloracle/rules/returns.hpp"

namespace rloracle::fault {
inline constexpr Fault sarsa_target{
    .name = "sarsa-target",
    .parts = part::maximum,
    .unless = part::minibatch,
    .needs = trait::bootstrapping | trait::choice,
    .remedy = "Bootstrap from the best action of the next state, not the one taken there.",
    .exposed_by = "a step followed by an action that is not greedy"};
inline constexpr Fault max_over_illegal_actions{
    .name = "max-over-illegal-actions",
    .parts = part::maximum,
    .needs = trait::bootstrapping | trait::masked_entry,
    .remedy = "Take the maximum over the actions that are available in the next state.",
    .exposed_by = "a step into a state whose largest entry is of an unavailable action"};
inline constexpr Fault autoreset_dummy_step{
    .name = "autoreset-dummy-step",
    .parts = part::streamed_bootstrap,
    .unless = part::minibatch,
    .remedy = "Do not learn from the step in which the environment resets itself.",
    .exposed_by = "an end of an episode, in a state that has entries, with a step after it"};
inline constexpr Fault trace_not_reset{
    .name = "trace-not-reset",
    .parts = part::trace | part::episode_stream,
    .needs = trait::positive_discount,
    .remedy = "Clear the traces at every end of an episode, truncations included.",
    .exposed_by = "an end of an episode, of each kind, with a step after it",
    .forms = {{"any-end"}, {"truncation"}}};
inline constexpr Fault watkins_cut_wrong_step{
    .name = "watkins-cut-wrong-step",
    .parts = part::trace | part::maximum,
    .needs = trait::bootstrapping | trait::choice,
    .remedy = "After an update, clear the traces if the next action is not greedy.",
    .exposed_by = "an action that is not greedy, between two that are"};
inline constexpr Fault trace_ratio_twice{
    .name = "trace-ratio-twice",
    .parts = part::trace | part::ratio,
    .needs = trait::bootstrapping,
    .remedy = "Put the ratio in the trace, z = rho (gamma lambda z + x), and nowhere else.",
    .exposed_by = "two consecutive steps with different ratios"};
inline constexpr Fault target_not_detached{.name = "target-not-detached",
                                           .parts = part::semi_gradient,
                                           .needs = trait::bootstrapping,
                                           .remedy = "Stop the gradient at the target.",
                                           .exposed_by = "the gradient in the next values"};
inline constexpr Fault sarsa_next_action_redrawn{
    .name = "sarsa-next-action-redrawn",
    .parts = part::next_action,
    .needs = trait::bootstrapping | trait::choice,
    .convention = true,
    .remedy = "Take the very action that the target has read; do not draw it again.",
    .exposed_by = "the column next_action, holding the action that each target read"};
inline constexpr Fault double_q_collapsed{
    .name = "double-q-collapsed",
    .parts = part::two_tables,
    .needs = trait::bootstrapping | trait::choice,
    .remedy = "Choose the next action by the table being updated, and value it by the other.",
    .exposed_by = "a step into a state in which the two tables prefer different actions"};
inline constexpr Fault baseline_not_detached{
    .name = "baseline-not-detached",
    .parts = part::learnt_critic,
    .needs = trait::choice,
    .remedy = "Detach the TD error in the actor's loss, so that this loss leaves the critic alone.",
    .exposed_by = "a step from a state with several actions"};
}  // namespace rloracle::fault

namespace rloracle {

template <class Number>
struct Assignment {
  std::size_t entry;
  Number value;
};

/// Every reference learner, one transition at a time. `Table` supplies the arithmetic, so the same
/// rules run in float, in double, and with bounds on the rounding errors of any correct program:
///
///   at(entry), reward(double)   the numbers that the rules start from
///   rounded(x, k)               x, which a program computes with at most k roundings in a row
///   kept(x)                     x, to be used after the table has changed
///   may_be_greatest(entries)    those that tie for the maximum
///   greatest(entries)           the maximum
///   one_of(numbers)             one of them, where correct programs differ
///   assign(assignments)         all at once
template <class Table>
class TabularLearner {
 public:
  using Number = Table::Number;

  /// Both outlive the learner.
  TabularLearner(const LearnerSetup& setup, Table& table)
      : setup_(setup),
        variation_(setup.variation),
        table_(table),
        width_(setup.learner.width(*setup.mdp)),
        second_(setup.learner.first_size(*setup.mdp)),
        discount_(setup.discount),
        visits_(setup.step_per_visit ? setup.learner.size(*setup.mdp) : 0) {}

  void learn(Experience now) {
    if (variation_.has(fault::autoreset_dummy_step) && last_ && last_->ends()) {
      Choice from = last_->next;
      if (!from.action) {
        // A table of state values has no row to choose from.
        from.action = width_ == 1 ? 0 : table_.may_be_greatest(row(from.state, 0))[0] % width_;
      }
      update({.from = from, .next = now.from, .updates_second = last_->updates_second});
      step_weight_ = Number(1);
    }
    const double earlier_reward = last_ && !last_->ends() ? last_->reward : 0;
    last_ = now;
    if (variation_.has(fault::reward_shifted)) now.reward = earlier_reward;
    if (!now.ends() && now.resumed.action && !variation_.has(fault::sarsa_next_action_redrawn))
      now.next = now.resumed;
    update(now);
  }

  /// After the last transition.
  void finish() {
    if (setup_.timing.flushes_at_finish) flush_window();
  }

  /// The actor's π(· | state), over the available actions.
  [[nodiscard]] std::vector<Number> softmax(Index state) {
    using std::exp;
    const std::vector<std::size_t>& entries = logits(state);
    // Any shift gives the same policy, so it counts as a constant.
    const Number shift(static_cast<double>(table_.greatest(entries)));
    std::vector<Number> shares;
    Number total(0);
    for (const std::size_t entry : entries) {
      shares.push_back(exp(table_.rounded(table_.at(entry) - shift, 4)));
      total = total + shares.back();
    }
    for (Number& share : shares) share = table_.rounded(share / total, 12 + entries.size());
    return shares;
  }

 private:
  struct Trace {
    std::size_t entry;
    Number weight;
  };

  /// The discount and the step size as stored, and the five operations of eq. 6.2, with one to
  /// spare for products of errors. The other updates have two more factors.
  static constexpr std::size_t update_roundings = 8;
  static constexpr std::size_t weighted_update_roundings = 12;

  void update(const Experience& now) {
    const Method method = setup_.learner.method;
    if (method == Method::n_step) return extend_window(now);
    if (method == Method::traces) return update_traced(now);
    if (method == Method::actor_critic) return update_actor_and_critic(now);
    move(entry_of(now), td_target(step_for(now), discount_, variation_));
  }

  [[nodiscard]] std::size_t entry_of(const Experience& now) const {
    return (now.updates_second ? second_ : 0) + updated_entry(*setup_.mdp, setup_.learner, now);
  }

  /// The entries of the state's actions. Valid until the next call of either.
  const std::vector<std::size_t>& row(Index state, std::size_t table) {
    action_entries(*setup_.mdp, state, table + state * width_,
                   variation_.has(fault::max_over_illegal_actions), row_);
    return row_;
  }
  const std::vector<std::size_t>& logits(Index state) {
    action_entries(*setup_.mdp, state, second_ + state * setup_.mdp->actions().size(), false, row_);
    return row_;
  }

  /// Eqs. 6.5, 6.7, 6.8, 6.9 and 6.10.
  Number bootstrap_value(const Experience& now) {
    const Choice& source = bootstrap_source(now, variation_);
    const Bootstrap bootstrap = setup_.learner.bootstrap;
    if (bootstrap == Bootstrap::state_value) return table_.at(source.state);
    if (bootstrap == Bootstrap::epsilon_greedy_mean || bootstrap == Bootstrap::policy_mean) {
      return table_.rounded(mean_value(source.state), 8 + width_);
    }
    const std::size_t own = now.updates_second ? second_ : 0;
    const std::size_t other = setup_.learner.method == Method::two_tables ? second_ - own : own;
    const bool taken = bootstrap == Bootstrap::next_action ||
                       (variation_.has(fault::sarsa_target) &&
                        (source.action || !setup_.unlogged_actions_are_greedy));
    if (taken && source.action) return table_.at(other + source.state * width_ + *source.action);
    if (!taken && (other == own || variation_.has(fault::double_q_collapsed))) {
      return table_.greatest(row(source.state, other));
    }
    const std::vector<std::size_t>& entries = row(source.state, own);
    std::vector<Number> values;
    for (const std::size_t entry : taken ? entries : table_.may_be_greatest(entries)) {
      values.push_back(table_.at(entry - own + other));
    }
    return table_.one_of(values);
  }

  /// However an ε-greedy policy shares out ties, its mean is the same.
  Number mean_value(Index state) {
    const std::vector<std::size_t>& entries = row(state, 0);
    const auto count = static_cast<double>(entries.size());
    const IndexRange pairs = setup_.mdp->pairs(state);
    const bool fixed = setup_.learner.bootstrap == Bootstrap::policy_mean;
    const double explored = explored_share(setup_.exploration, entries.size(), variation_);
    Number sum(0);
    for (Index i = 0; i < entries.size(); ++i) {
      const double share = !fixed ? explored : pairs.empty() ? 1 / count : setup_.policy[pairs[i]];
      sum = sum + Number(share) * table_.at(entries[i]);
    }
    if (fixed) return sum;
    const Number spent(explored * count);
    return sum + (Number(1) - spent) * table_.greatest(entries);
  }

  Step<Number> step_for(const Experience& now) {
    Step<Number> step{table_.at(entry_of(now)),
                      table_.reward(now.reward),
                      Number(0),
                      now.terminated,
                      now.truncated,
                      now.follows_termination};
    if (bootstraps(step, variation_)) step.next_value = bootstrap_value(now);
    return step;
  }

  void move(std::size_t entry, const Number& target) {
    const Number step_size(visits_.empty() ? setup_.step_size : 1 / ++visits_[entry]);
    const Number value = table_.at(entry);
    const Number moved = setup_.blends ? (Number(1) - step_size) * value + step_size * target
                                       : value + step_size * (target - value);
    changes_.assign(1, {entry, table_.rounded(moved, update_roundings)});
    table_.assign(changes_);
  }

  /// The entry itself takes part in one addition, or in two if the change is added in parts.
  void add_to(std::size_t entry, const Number& change) {
    const Number sum = table_.at(entry) + table_.rounded(change, weighted_update_roundings);
    changes_.push_back({entry, table_.rounded(sum, 2)});
  }

  /// Section 7.1: an update waits for n steps, or for the end of the episode.
  void extend_window(const Experience& now) {
    waiting_.push_back(now);
    window_.push_back(step_for(now));
    if (cuts<fault::return_crosses_episode>(window_.back(), variation_)) return flush_window();
    if (window_.size() == setup_.lookahead) update_oldest();
  }

  void flush_window() {
    if (window_.empty()) return;
    window_.back().next_value = table_.kept(bootstrap_value(waiting_.back()));
    while (!window_.empty()) {
      if (!setup_.timing.other_moment) window_.back().next_value = bootstrap_value(waiting_.back());
      update_oldest();
    }
  }

  void update_oldest() {
    const Number target = n_step_return<Number>(window_, setup_.lookahead, discount_, variation_);
    // Each step stores the discount, multiplies by it and adds.
    move(entry_of(waiting_.front()), table_.rounded(target, 3 * window_.size()));
    window_.erase(window_.begin());
    waiting_.erase(waiting_.begin());
  }

  /// 1 if the action is greedy and 0 if not. Programs differ on one that only ties.
  Number is_greedy(const Choice& choice) {
    if (!choice.action) return Number(1);
    const std::vector<std::size_t> best = table_.may_be_greatest(row(choice.state, 0));
    if (std::ranges::count(best, choice.state * width_ + *choice.action) == 0) return Number(0);
    return best.size() == 1 ? Number(1) : table_.one_of({Number(1), Number(0)});
  }

  /// π/μ, which may have been computed from logarithms.
  Number ratio_for(const Choice& choice) {
    const std::optional<Index> pair = setup_.mdp->find_pair(choice.state, *choice.action);
    if (!setup_.learner.off_policy || !pair) return Number(1);
    const double target = setup_.policy[*pair];
    const double behaviour = setup_.behaviour[*pair];
    if (target == 0 || behaviour == 0) return Number(0);
    const Number ratio(variation_.has(fault::ratio_inverted) ? behaviour / target
                                                             : target / behaviour);
    return table_.rounded(ratio, static_cast<std::size_t>(9 - 4 * std::log(target * behaviour)));
  }

  /// Accumulating traces: eqs. 12.5 to 12.7, 12.25 with ratios, and section 12.10 for Watkins's
  /// cut.
  void update_traced(const Experience& now) {
    const std::size_t entry = entry_of(now);
    const Step<Number> step = step_for(now);
    const Number ratio = ratio_for(now.from);
    const bool twice = variation_.has(fault::trace_ratio_twice);
    Number change = Number(setup_.step_size) * td_error(step, discount_, variation_);
    if (twice) change = change * ratio;

    if (std::ranges::count(traces_, entry, &Trace::entry) == 0)
      traces_.push_back({entry, Number(0)});
    changes_.clear();
    for (Trace& trace : traces_) {
      const Number visit(trace.entry == entry ? 1 : 0);
      trace.weight = twice ? ratio * trace.weight + visit : ratio * (trace.weight + visit);
      add_to(trace.entry, change * trace.weight);
    }

    const bool ends = cuts<fault::trace_not_reset>(step, variation_);
    const bool tested = setup_.learner.by_action() && !ends;
    const Choice& choice = variation_.has(fault::watkins_cut_wrong_step) ? now.from : now.next;
    Number decay = ends ? Number(0) : discount_ * Number(setup_.lambda);
    if (tested && !setup_.timing.other_moment) decay = decay * is_greedy(choice);
    table_.assign(changes_);
    if (tested && setup_.timing.other_moment) decay = decay * is_greedy(choice);
    if (static_cast<double>(decay) == 0) traces_.clear();
    for (Trace& trace : traces_)
      trace.weight = table_.rounded(decay * trace.weight, update_roundings);
  }

  /// Section 13.5, with a table for the critic and softmax logits for the actor.
  void update_actor_and_critic(const Experience& now) {
    using std::log;
    const Step<Number> step = step_for(now);
    const Number step_size(setup_.step_size);
    const Number weight = step_weight_ * td_error(step, discount_, variation_);
    Number value = td_update(step, discount_, step_size, variation_);
    const std::vector<Number> shares = softmax(now.from.state);
    const std::vector<std::size_t>& entries = logits(now.from.state);
    changes_.clear();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const bool taken = (entries[i] - second_) % setup_.mdp->actions().size() == now.from.action;
      const Number change =
          logit_change(weight, softmax_score(taken, shares[i]), Number(setup_.actor_step_size));
      add_to(entries[i], change);
      if (taken && variation_.has(fault::baseline_not_detached)) {
        value = value - step_size * step_weight_ * log(shares[i]);
      }
    }
    changes_.push_back({now.from.state, table_.rounded(value, update_roundings)});
    table_.assign(changes_);
    step_weight_ = now.ends()
                       ? Number(1)
                       : table_.rounded(step_weight_ * step_weight(discount_, variation_), 2);
  }

  const LearnerSetup& setup_;
  const Variation& variation_;
  Table& table_;
  std::size_t width_;
  /// Where the second table begins.
  std::size_t second_;
  Number discount_;
  std::vector<double> visits_;
  std::optional<Experience> last_;
  std::vector<Experience> waiting_;
  std::vector<Step<Number>> window_;
  std::vector<Trace> traces_;
  /// The actor's γ^t.
  Number step_weight_{1};
  std::vector<std::size_t> row_;
  std::vector<Assignment<Number>> changes_;
};

[[nodiscard]] inline Faults tabular_faults() {
  return {&fault::sarsa_target,           &fault::max_over_illegal_actions,
          &fault::autoreset_dummy_step,   &fault::trace_not_reset,
          &fault::watkins_cut_wrong_step, &fault::trace_ratio_twice,
          &fault::target_not_detached,    &fault::sarsa_next_action_redrawn,
          &fault::double_q_collapsed,     &fault::epsilon_excludes_greedy,
          &fault::baseline_not_detached};
}

}  // namespace rloracle
