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

/// A tabular learner that makes one td_update for each transition.
struct Learner {
  std::string_view name;
  Bootstrap bootstrap;
  /// The case that the model `probe` stands for.
  std::string_view probe = "probe-replay";

  [[nodiscard]] bool by_action() const { return bootstrap != Bootstrap::state_value; }
  /// The table's entries per state.
  [[nodiscard]] std::size_t width(const Mdp& mdp) const {
    return by_action() ? mdp.actions().size() : 1;
  }
  /// What its faults may be in.
  [[nodiscard]] Parts parts() const {
    return part::bootstrap | part::episode_stream |
           (bootstrap == Bootstrap::best_action ? part::maximum : 0);
  }
};

inline constexpr Learner q_learning{"q-learning", Bootstrap::best_action};
inline constexpr std::array learners = {q_learning, Learner{"sarsa", Bootstrap::next_action},
                                        Learner{"td0", Bootstrap::state_value}};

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
};

/// The least and the most that a target may read; they differ if it reads an unknown action.
template <class Scalar>
struct Reading {
  Scalar least;
  Scalar most;
};

/// What `learner` reads of `table`, laid out as an Experiment's, to bootstrap from `choice`.
template <class Scalar>
[[nodiscard]] Reading<Scalar> read_table(const Mdp& mdp, const Learner& learner,
                                         std::span<const Scalar> table, const Choice& choice,
                                         const Variation& variation) {
  const std::size_t width = learner.width(mdp);
  const std::span<const Scalar> row = table.subspan(choice.state * width, width);
  if (!learner.by_action()) return {row[0], row[0]};
  const bool best = learner.bootstrap == Bootstrap::best_action && !variation.next_action_for_best;
  if (!best && choice.action) return {row[*choice.action], row[*choice.action]};

  const bool all = variation.maximises_over_all_actions || mdp.is_terminal(choice.state);
  const IndexRange pairs = mdp.pairs(choice.state);
  const Scalar& first = row[all ? 0 : mdp.action_of(pairs.front())];
  Reading<Scalar> range{first, first};
  for (Index i = 1; i < (all ? width : pairs.size()); ++i) {
    const Scalar& value = row[all ? i : mdp.action_of(pairs.front() + i)];
    range = {std::min(range.least, value), std::max(range.most, value)};
  }
  return {best ? range.most : range.least, range.most};
}

[[nodiscard]] inline const Choice& bootstrap_source(const Experience& experience,
                                                    const Variation& variation) {
  if (!experience.truncated || experience.terminated) return experience.next;
  if (variation.at_time_limit == AtTimeLimit::reset_state) return experience.resumed;
  return variation.at_time_limit == AtTimeLimit::current_state ? experience.from : experience.next;
}

/// The index of the entry that `learner` updates.
[[nodiscard]] inline std::size_t updated_entry(const Mdp& mdp, const Learner& learner,
                                               const Experience& experience) {
  return experience.from.state * learner.width(mdp) +
         (learner.by_action() ? *experience.from.action : 0);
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
