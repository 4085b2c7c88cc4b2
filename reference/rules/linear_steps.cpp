#include "rloracle/rules/linear_steps.hpp"

#include <map>
#include <tuple>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/tabular_learner.hpp"

namespace rloracle {
namespace {

/// Those available, or all.
std::vector<Index> actions_in(const Mdp& mdp, Index state, bool all) {
  std::vector<Index> actions;
  for (Index action = 0; action < mdp.actions().size(); ++action) {
    if (all || mdp.is_terminal(state) || mdp.find_pair(state, action)) actions.push_back(action);
  }
  return actions;
}

bool bootstraps(const Experience& now, const Variation& variation) {
  return bootstraps(step_of(now, 0, 0), variation);
}

class LinearRunBuilder {
 public:
  LinearRunBuilder(const Experiment& experiment, Bootstrap bootstrap)
      : experiment_(experiment),
        mdp_(*experiment.mdp),
        variation_(experiment.variation),
        bootstrap_(bootstrap),
        carries_action_(bootstrap == Bootstrap::next_action &&
                        !variation_.has(fault::sarsa_next_action_redrawn)) {
    const StateDistribution start = restart_distribution(experiment);
    for (const Index state : support(start)) starts_.push_back({state, start[state]});
    if (by_action()) run_.width = mdp_.actions().size();
    if (experiment.time_limit <= experiment.steps)
      run_.time_limit = experiment.time_limit.value_or(0);
  }

  LinearRun build() && {
    for (const bool after_termination : {false, true}) {
      if (after_termination && !variation_.has(fault::done_flag_off_by_one)) break;
      std::vector<Weighted>& restart = run_.restarts.emplace_back();
      for_each_start(
          [&](const Choice& first, const Rational& chance) {
            restart.push_back({node_of(first, after_termination, false), chance});
          },
          carries_action_);
    }
    while (run_.steps.size() < nodes_.size()) {
      const Node node = nodes_[run_.steps.size()];
      run_.steps.push_back({steps_from(node, false), {}});
      if (run_.time_limit > 0) run_.steps.back()[1] = steps_from(node, !node.resetting);
    }
    for (const Index i :
         experiment_.columns_among(by_action() ? mdp_.pair_count() : mdp_.state_count())) {
      run_.reported.push_back(by_action() ? entry_of({mdp_.state_of(i), mdp_.action_of(i)}) : i);
    }
    return std::move(run_);
  }

 private:
  struct Node {
    Choice choice;
    bool follows_termination;
    /// The episode has ended here, and the next step is the environment's reset.
    bool resetting;
  };

  [[nodiscard]] bool by_action() const { return bootstrap_ != Bootstrap::state_value; }
  [[nodiscard]] bool reads_action() const { return bootstrap_ == Bootstrap::next_action; }
  [[nodiscard]] Index entry_of(const Choice& choice) const {
    return choice.state * run_.width + (by_action() ? *choice.action : 0);
  }

  /// Calls visit(choice, chance) for each action of the policy if `drawn`, and else once without.
  template <class Visit>
  void for_each_choice(Index state, bool drawn, Visit visit) const {
    if (!drawn) return visit(Choice{state}, Rational(1));
    for (const Index action : actions_in(mdp_, state, false)) {
      const std::optional<Index> pair = mdp_.find_pair(state, action);
      const Rational chance =
          pair ? experiment_.policy[*pair] : Rational(1) / mdp_.actions().size();
      if (chance != 0) visit(Choice{state, action}, chance);
    }
  }

  template <class Visit>
  void for_each_start(Visit visit, bool drawn) const {
    for (const Weighted& start : starts_) {
      for_each_choice(start.index, drawn, [&](const Choice& choice, const Rational& chance) {
        visit(choice, start.weight * chance);
      });
    }
  }

  Index node_of(Choice choice, bool follows_termination, bool resetting) {
    if (!carries_action_) choice.action.reset();
    follows_termination = follows_termination && variation_.has(fault::done_flag_off_by_one);
    const auto [place, added] = numbers_.try_emplace(
        {choice.state, choice.action, follows_termination, resetting}, nodes_.size());
    if (added) nodes_.push_back({choice, follows_termination, resetting});
    return place->second;
  }

  [[nodiscard]] LinearStep step_for(const Experience& now, const Rational& chance,
                                    const Rational& reward) const {
    LinearStep step{chance, entry_of(now.from), reward};
    step.resets_clock = now.ends();
    if (!bootstraps(now, variation_)) return step;
    const Choice& source = bootstrap_source(now, variation_);
    if (!by_action() || reads_action()) {
      step.reads = {{entry_of(source), 1}};
      return step;
    }
    for_each_choice(source.state, true, [&](const Choice& choice, const Rational& share) {
      step.reads.push_back({entry_of(choice), share});
    });
    return step;
  }

  /// Adds the step, for every way in which the run goes on after it.
  void add(Experience now, const Rational& chance, const Rational& reward,
           std::vector<LinearStep>& steps) {
    const bool ends = now.ends();
    now.resumed = now.next;
    if (!ends || variation_.has(fault::autoreset_dummy_step)) {
      steps.push_back(step_for(now, chance, reward));
      steps.back().next = node_of(now.next, now.terminated, ends);
    } else if (!now.terminated && variation_.has(fault::bootstrap_from_reset_observation)) {
      for_each_start(
          [&](const Choice& first, const Rational& share) {
            now.resumed = first;
            steps.push_back(step_for(now, chance * share, reward));
            steps.back().next = node_of(first, false, false);
          },
          reads_action());
    } else {
      steps.push_back(step_for(now, chance, reward));
      steps.back().restarts = true;
      steps.back().next = now.terminated && variation_.has(fault::done_flag_off_by_one) ? 1 : 0;
    }
  }

  std::vector<LinearStep> steps_from(const Node& node, bool truncated) {
    std::vector<LinearStep> steps;
    const auto act = [&](const Choice& from, const Rational& chance) {
      Experience now{
          .from = from, .truncated = truncated, .follows_termination = node.follows_termination};
      if (node.resetting) {
        return for_each_start(
            [&](const Choice& first, const Rational& share) {
              now.next = first;
              add(now, chance * share, 0, steps);
              steps.back().resets_clock = true;
            },
            reads_action());
      }
      for (const Outcome& outcome : mdp_.outcomes(*mdp_.find_pair(from.state, *from.action))) {
        now.terminated = outcome.terminated;
        for_each_choice(
            outcome.next_state, reads_action(), [&](const Choice& next, const Rational& share) {
              now.next = next;
              add(now, chance * mdp_.probability(outcome) * share, mdp_.reward(outcome), steps);
            });
      }
    };
    node.choice.action ? act(node.choice, Rational(1))
                       : for_each_choice(node.choice.state, true, act);
    return steps;
  }

  const Experiment& experiment_;
  const Mdp& mdp_;
  const Variation& variation_;
  Bootstrap bootstrap_;
  bool carries_action_;
  std::vector<Weighted> starts_;
  std::vector<Node> nodes_;
  std::map<std::tuple<Index, std::optional<Index>, bool, bool>, Index> numbers_;
  LinearRun run_;
};

/// What a learner reads of its frozen table.
class FrozenReader {
 public:
  FrozenReader(const Experiment& experiment, Bootstrap bootstrap, bool two_tables)
      : experiment_(experiment),
        variation_(experiment.variation),
        width_(experiment.mdp->actions().size()),
        valuing_(two_tables ? experiment.mdp->state_count() * width_ : 0),
        bootstrap_(variation_.has(fault::sarsa_target) ? Bootstrap::next_action : bootstrap) {}

  /// Adds `step` for each thing that its target may read at `source`.
  void add(LinearStep step, const Choice& source, std::vector<LinearStep>& steps) const {
    const Index first = valuing_ + source.state * width_;
    if (bootstrap_ == Bootstrap::best_action) {
      step.reads = {{first + greedy(source.state, true), 1}};
    } else if (bootstrap_ != Bootstrap::next_action) {
      step.reads = epsilon_greedy(source.state);
    } else if (source.action) {
      step.reads = {{first + *source.action, 1}};
    } else {
      for (const Weighted& next : epsilon_greedy(source.state)) {
        steps.push_back(
            {step.probability * next.weight, step.entry, step.reward, {{next.index, 1}}});
      }
      return;
    }
    steps.push_back(std::move(step));
  }

 private:
  [[nodiscard]] Index greedy(Index state, bool for_target) const {
    const bool collapsed = for_target && variation_.has(fault::double_q_collapsed);
    const auto chosen_by = [&](Index action) {
      return experiment_.entry((collapsed ? valuing_ : 0) + state * width_ + action);
    };
    const auto valued = [&](Index action) {
      return experiment_.entry(valuing_ + state * width_ + action);
    };
    std::vector<Index> actions = actions_in(
        *experiment_.mdp, state, for_target && variation_.has(fault::max_over_illegal_actions));
    if (experiment_.coding.last_of_ties) std::ranges::reverse(actions);
    const Index best = std::ranges::max(actions, {}, chosen_by);
    for (const Index action : actions) {
      if (chosen_by(action) != chosen_by(best) || valued(action) == valued(best)) continue;
      throw DomainError(fmt::format(
          "the first table's best actions tie in state {}, so the target depends on the tie rule; "
          "give a table without ties",
          quoted_text(experiment_.mdp->states()[state])));
    }
    return best;
  }

  /// The valuing table's entries, by the chances of their actions.
  [[nodiscard]] std::vector<Weighted> epsilon_greedy(Index state) const {
    const std::vector<Index> actions = actions_in(*experiment_.mdp, state, false);
    const std::size_t others = actions.size() - 1;
    const Rational explored = explored_share(experiment_.exploration, actions.size(), variation_);
    const Index best = greedy(state, false);
    std::vector<Weighted> entries;
    entries.reserve(actions.size());
    for (const Index action : actions) {
      entries.push_back({valuing_ + state * width_ + action,
                         action == best ? Rational(1 - explored * others) : explored});
    }
    return entries;
  }

  const Experiment& experiment_;
  const Variation& variation_;
  Index width_;
  /// Where the table that values the next action begins.
  Index valuing_;
  Bootstrap bootstrap_;
};

}  // namespace

LinearRun linear_run(const Experiment& experiment, Bootstrap bootstrap) {
  if (experiment.step_size < 0 || experiment.step_size > 1 || experiment.step_per_visit) {
    throw DomainError("the step size must be a constant from 0 to 1");
  }
  return LinearRunBuilder(experiment, bootstrap).build();
}

std::vector<std::vector<LinearStep>> frozen_steps(const Experiment& experiment, Bootstrap bootstrap,
                                                  bool two_tables) {
  const Mdp& mdp = *experiment.mdp;
  const Variation& variation = experiment.variation;
  const FrozenReader reader(experiment, bootstrap, two_tables);
  std::vector<std::vector<LinearStep>> columns;
  for (const Index pair : experiment.columns_among(mdp.pair_count())) {
    std::vector<LinearStep>& steps = columns.emplace_back();
    const Choice from{mdp.state_of(pair), mdp.action_of(pair)};
    for (const Outcome& outcome : mdp.outcomes(pair)) {
      // No step comes before this one, so a flag that is read one step late has no meaning here.
      const Experience now{
          .from = from,
          .next = {outcome.next_state},
          .terminated = outcome.terminated,
          .truncated = experiment.time_limit && pair == mdp.pairs(from.state).back(),
          .follows_termination = outcome.terminated};
      LinearStep step{mdp.probability(outcome), from.state * mdp.actions().size() + *from.action,
                      mdp.reward(outcome)};
      if (!bootstraps(now, variation)) {
        steps.push_back(step);
      } else if (&bootstrap_source(now, variation) != &now.resumed) {
        reader.add(step, bootstrap_source(now, variation), steps);
      } else {
        const StateDistribution start = restart_distribution(experiment);
        for (const Index state : support(start)) {
          step.probability = mdp.probability(outcome) * start[state];
          reader.add(step, {state}, steps);
        }
      }
    }
  }
  return columns;
}

}  // namespace rloracle
