#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/rules/updates.hpp"
#include "rloracle/sampling/samplers.hpp"
#include "rloracle/sampling/simulator.hpp"

namespace rloracle {
namespace {

/// Plays episodes whose step t counts with weight^t.
class Episodes {
 public:
  Episodes(const Experiment& experiment, const std::vector<Index>& origins, const Rational& weight,
           const StateDistribution& start)
      : simulator_(std::make_shared<const Simulator>(
            episode_chain(experiment, origins, weight == 1), start)) {
    const double loss = to_double(1 - weight);
    const double needed = std::log(0x1p-60 * loss) / std::log1p(-loss);
    if (loss > 0 && needed < max_episode_steps) cut_ = static_cast<std::size_t>(needed) + 1;
  }

  [[nodiscard]] const Simulator& simulator() const { return *simulator_; }

  /// Valid until the next call.
  std::span<const Simulator::Move* const> play(Index state, RandomStream& random) {
    moves_.clear();
    for (AliasTables::Range arcs = simulator_->arcs(state); arcs.count > 0;) {
      const Simulator::Move& move = simulator_->draw(arcs, random);
      moves_.push_back(&move);
      if (move.terminated || moves_.size() == cut_) break;
      if (moves_.size() == max_episode_steps) {
        throw LimitError(fmt::format(
            "an episode outlasted {} steps; use a smaller discount or a policy that ends sooner",
            max_episode_steps));
      }
      arcs = move.onward;
    }
    return moves_;
  }

 private:
  std::shared_ptr<const Simulator> simulator_;
  std::size_t cut_ = 0;
  std::vector<const Simulator::Move*> moves_;
};

class ReinforceSampler {
 public:
  explicit ReinforceSampler(const Experiment& experiment)
      : mdp_(experiment.mdp),
        episodes_(experiment, support(experiment.required_start()),
                  step_weight(experiment.discount, experiment.variation), *experiment.start),
        discount_(to_double(experiment.discount)),
        weight_(step_weight(discount_, experiment.variation)),
        pairs_(experiment.columns_among(mdp_->pair_count())),
        baseline_(table_in_doubles(experiment, 1)),
        by_state_(mdp_->state_count()),
        by_pair_(mdp_->pair_count()) {
    for (const Index pair : pairs_) chances_.push_back(to_double(experiment.policy[pair]));
  }

  void operator()(RandomStream& random, std::span<double> row) {
    const auto moves = episodes_.play(episodes_.simulator().draw_start(random), random);
    returns_.resize(moves.size());
    double later = 0;
    for (std::size_t t = moves.size(); t-- > 0;) {
      returns_[t] = later = discounted_return(moves[t]->reward, later, discount_);
    }
    std::ranges::fill(by_state_, 0);
    std::ranges::fill(by_pair_, 0);
    double weight = 1;
    for (std::size_t t = 0; t < moves.size(); ++t, weight *= weight_) {
      const Index state = mdp_->state_of(moves[t]->pair);
      const double term = weight * (returns_[t] - baseline_[state]);
      by_state_[state] += term;
      by_pair_[moves[t]->pair] += term;
    }
    for (std::size_t i = 0; i < row.size(); ++i) {
      const double taken = by_pair_[pairs_[i]];
      const double others = by_state_[mdp_->state_of(pairs_[i])] - taken;
      row[i] =
          taken * softmax_score(true, chances_[i]) + others * softmax_score(false, chances_[i]);
    }
  }

 private:
  const Mdp* mdp_;
  Episodes episodes_;
  double discount_;
  double weight_;
  std::vector<Index> pairs_;
  std::vector<double> chances_;
  std::vector<double> baseline_;
  std::vector<double> returns_;
  std::vector<double> by_state_;
  std::vector<double> by_pair_;
};

}  // namespace

Sampler return_sampler(const Experiment& experiment) {
  const std::vector<Index> states = experiment.columns_among(experiment.mdp->state_count());
  return [states, episodes = Episodes(experiment, states, experiment.discount, {}),
          discount = to_double(experiment.discount)](RandomStream& random,
                                                     std::span<double> row) mutable {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto moves = episodes.play(states[i], random);
      double later = 0;
      for (std::size_t t = moves.size(); t-- > 0;) {
        later = discounted_return(moves[t]->reward, later, discount);
      }
      row[i] = later;
    }
  };
}

Sampler reinforce_sampler(const Experiment& experiment) { return ReinforceSampler(experiment); }

}  // namespace rloracle
