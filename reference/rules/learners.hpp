#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "rloracle/core/mdp.hpp"
#include "rloracle/rules/faults.hpp"
#include "rloracle/rules/updates.hpp"

namespace rloracle {

/// How a learner turns targets into updates.
enum class Method {
  one_step,
  n_step,
  traces,
  two_tables,
  actor_critic,
  minibatches,
  double_minibatches
};

/// A tabular learner that learns step by step; tabular_learner.hpp has the rules.
struct Learner {
  std::string_view name;
  Bootstrap bootstrap;
  Method method = Method::one_step;
  /// Acts by the behaviour policy, and corrects by ratios.
  bool off_policy = false;
  /// The case that the model `probe` stands for.
  std::string_view probe = "probe-replay";

  [[nodiscard]] bool by_action() const { return bootstrap != Bootstrap::state_value; }
  /// It is DQN, whose rules are in minibatch_learner.hpp.
  [[nodiscard]] bool takes_minibatches() const {
    return method == Method::minibatches || method == Method::double_minibatches;
  }
  /// The first table's entries per state.
  [[nodiscard]] std::size_t width(const Mdp& mdp) const {
    return by_action() ? mdp.actions().size() : 1;
  }
  [[nodiscard]] std::size_t first_size(const Mdp& mdp) const {
    return mdp.state_count() * width(mdp);
  }
  /// Double Q-learning's other table, or an actor's logits. It goes by state and action, and its
  /// entries follow those of the first.
  [[nodiscard]] bool has_second_table() const {
    return method == Method::two_tables || method == Method::actor_critic;
  }
  [[nodiscard]] std::size_t size(const Mdp& mdp) const {
    return first_size(mdp) + (has_second_table() ? mdp.state_count() * mdp.actions().size() : 0);
  }
  /// Whether its updates depend on the experiment's policy.
  [[nodiscard]] bool reads_policy() const {
    return off_policy || bootstrap == Bootstrap::policy_mean;
  }
  /// What its faults may be in.
  [[nodiscard]] Parts parts() const;
};

inline constexpr Learner q_learning{"q-learning", Bootstrap::best_action};
inline constexpr Learner dqn_learner{"dqn", Bootstrap::best_action, Method::minibatches, false,
                                     "probe-dqn"};
inline constexpr std::array learners = {
    Learner{"td0", Bootstrap::state_value},
    Learner{"n-step-td", Bootstrap::state_value, Method::n_step},
    Learner{"td-lambda", Bootstrap::state_value, Method::traces},
    Learner{"off-policy-td-lambda", Bootstrap::state_value, Method::traces, true},
    Learner{"sarsa", Bootstrap::next_action},
    Learner{"expected-sarsa", Bootstrap::epsilon_greedy_mean},
    Learner{"fixed-expected-sarsa", Bootstrap::policy_mean},
    q_learning,
    Learner{"q-lambda", Bootstrap::best_action, Method::traces},
    Learner{"double-q-learning", Bootstrap::best_action, Method::two_tables},
    Learner{"actor-critic", Bootstrap::state_value, Method::actor_critic},
    dqn_learner,
    Learner{"double-dqn", Bootstrap::best_action, Method::double_minibatches, false,
            dqn_learner.probe}};

/// A policy makes expected SARSA fixed, and a behaviour policy makes TD(λ) off-policy. Throws
/// InputError, listing the names, for an unknown one.
[[nodiscard]] Learner learner_named(std::string_view name, bool has_policy = false,
                                    bool has_behaviour = false);

/// A state, with the action chosen in it if that is known.
struct Choice {
  Index state = 0;
  std::optional<Index> action;
};

/// One row of a log, with what its neighbours say about it.
struct Experience {
  Choice from;
  double reward = 0;
  Choice next;
  /// Where the following row begins.
  Choice resumed;
  bool terminated = false;
  bool truncated = false;
  bool follows_termination = false;
  /// Double Q-learning updates its second table.
  bool updates_second = false;

  [[nodiscard]] bool ends() const { return terminated || truncated; }
};

[[nodiscard]] inline const Choice& bootstrap_source(const Experience& experience,
                                                    const Variation& variation) {
  return *bootstrapped_state(&experience.from, &experience.next, &experience.resumed,
                             experience.truncated && !experience.terminated, variation);
}

/// The index of the entry that `learner` updates.
[[nodiscard]] inline std::size_t updated_entry(const Mdp& mdp, const Learner& learner,
                                               const Experience& experience) {
  return experience.from.state * learner.width(mdp) +
         (learner.by_action() ? *experience.from.action : 0);
}

/// Sets `entries` to `first` plus each of the state's available actions, or plus every action.
inline void action_entries(const Mdp& mdp, Index state, std::size_t first, bool all,
                           std::vector<std::size_t>& entries) {
  entries.clear();
  if (all || mdp.is_terminal(state)) {
    for (Index action = 0; action < mdp.actions().size(); ++action)
      entries.push_back(first + action);
  } else {
    for (const Index pair : mdp.pairs(state)) entries.push_back(first + mdp.action_of(pair));
  }
}

[[nodiscard]] inline Step<double> step_of(const Experience& experience, double value,
                                          double next_value) {
  return {value,
          experience.reward,
          next_value,
          experience.terminated,
          experience.truncated,
          experience.follows_termination};
}

}  // namespace rloracle
