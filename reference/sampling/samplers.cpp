#include "rloracle/sampling/samplers.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/core/parallel.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/rules/learners.hpp"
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

void run_td0(const Simulator& simulator, std::size_t steps, double discount, double step_size,
             Variation variation, RandomStream& random, double* table) {
  Index state = simulator.draw_start(random);
  AliasTables::Range arcs = simulator.arcs(state);
  for (std::size_t t = 0; t < steps; ++t) {
    const Simulator::Move& move = simulator.draw(arcs, random);
    const Step<double> step{table[state], move.reward, table[move.next_state], move.terminated};
    table[state] = td_update(step, discount, step_size, variation);
    state = move.next_state;
    arcs = move.onward;
    if (move.terminated) {
      state = simulator.draw_start(random);
      arcs = simulator.arcs(state);
    }
  }
}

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

Sampler td0_sampler(const Experiment& experiment) {
  const StateDistribution restart = restart_distribution(experiment);
  return [simulator =
              std::make_shared<const Simulator>(chain_from(experiment, support(restart)), restart),
          states = experiment.columns_among(experiment.mdp->state_count()),
          initial = table_in_doubles(experiment, 1), table = std::vector<double>(),
          steps = experiment.steps, discount = to_double(experiment.discount),
          step_size = to_double(experiment.step_size),
          variation = experiment.variation](RandomStream& random, std::span<double> row) mutable {
    table = initial;
    run_td0(*simulator, steps, discount, step_size, variation, random, table.data());
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = table[states[i]];
  };
}

Sampler td_error_sampler(const Experiment& experiment) {
  const Mdp* mdp = experiment.mdp;
  return [mdp, environment = std::make_shared<const Environment>(experiment),
          pairs = experiment.columns_among(mdp->pair_count()),
          table = table_in_doubles(experiment, q_learning.width(*mdp)),
          discount = to_double(experiment.discount),
          variation = experiment.variation](RandomStream& random, std::span<double> row) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Outcome& outcome = environment->draw_outcome(pairs[i], random);
      const Experience experience{
          .from = {mdp->state_of(pairs[i]), mdp->action_of(pairs[i])},
          .reward = environment->reward(outcome),
          .next = {outcome.next_state, environment->draw_action(outcome.next_state, random)},
          .terminated = outcome.terminated};
      const double value = table[updated_entry(*mdp, q_learning, experience)];
      const double next =
          read_table<double>(*mdp, q_learning, table, experience.next, variation).most;
      row[i] = td_error(step_of(experience, value, next), discount, variation);
    }
  };
}

void sample_rows(const Sampler& sampler, std::size_t width, std::size_t rows, std::uint64_t seed,
                 const std::function<void(std::span<const double>)>& take) {
  const std::size_t block_rows = std::clamp<std::size_t>((1 << 20) / width, 1, 1 << 14);
  std::vector<double> block;
  for (std::size_t first = 0; first < rows; first += block_rows) {
    const std::size_t count = std::min(block_rows, rows - first);
    block.resize(count * width);
    parallel_for(count, count / (4 * thread_count()) + 1, [&](std::size_t begin, std::size_t end) {
      const Sampler own = sampler;  // NOLINT(performance-unnecessary-copy-initialization)
      for (std::size_t row = begin; row < end; ++row) {
        RandomStream random(seed, first + row);
        own(random, std::span(block).subspan(row * width, width));
      }
    });
    take(block);
    report_progress("sampling", static_cast<double>(first + count), static_cast<double>(rows));
  }
}

}  // namespace rloracle
