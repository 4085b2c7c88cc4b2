#include "rloracle/sampling/samplers.hpp"

#include <algorithm>
#include <memory>

#include "rloracle/core/parallel.hpp"
#include "rloracle/core/progress.hpp"
#include "rloracle/rules/learners.hpp"
#include "rloracle/sampling/simulator.hpp"

namespace rloracle {
namespace {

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
