#pragma once

#include "rloracle/rules/experiment.hpp"
#include "rloracle/sampling/alias_tables.hpp"

namespace rloracle {

/// Draws arcs, each with one random word.
class Simulator {
 public:
  struct Move {
    double reward;
    /// The arcs of the next state, which saves a look-up.
    AliasTables::Range onward;
    Index pair;
    Index next_state;
    bool terminated;
  };

  /// `start` may be empty if it is never drawn from.
  Simulator(const Chain& chain, const StateDistribution& start);

  [[nodiscard]] AliasTables::Range arcs(Index source) const { return arcs_[source]; }
  [[nodiscard]] const Move& draw(AliasTables::Range arcs, RandomStream& random) const {
    return moves_[tables_.draw(arcs, random)];
  }
  [[nodiscard]] Index draw_start(RandomStream& random) const {
    return starts_.size() == 1 ? starts_[0] : starts_[tables_.draw(start_, random) - start_.first];
  }

 private:
  AliasTables tables_;
  std::vector<AliasTables::Range> arcs_;
  std::vector<Move> moves_;
  AliasTables::Range start_;
  std::vector<Index> starts_;
};

/// For learners that choose their own actions: draws the outcomes of a pair, and the policy's pair
/// in a state.
class Environment {
 public:
  explicit Environment(const Experiment& experiment);

  [[nodiscard]] const Outcome& draw_outcome(Index pair, RandomStream& random) const {
    return mdp_->outcomes(pair)[tables_.draw(outcomes_[pair], random) - outcomes_[pair].first];
  }
  /// 0 in a terminal state.
  [[nodiscard]] Index draw_action(Index state, RandomStream& random) const {
    return mdp_->is_terminal(state) ? 0 : mdp_->action_of(tables_.draw(pairs_[state], random));
  }
  [[nodiscard]] double reward(const Outcome& outcome) const { return rewards_[outcome.reward]; }

 private:
  const Mdp* mdp_;
  AliasTables tables_;
  std::vector<AliasTables::Range> pairs_;
  std::vector<AliasTables::Range> outcomes_;
  std::vector<double> rewards_;
};

}  // namespace rloracle
