#include "rloracle/sampling/logged_run.hpp"

#include "rloracle/sampling/simulator.hpp"

namespace rloracle {

LoggedRun run_learner(const Experiment& experiment, const Learner& learner,
                      const Behaviour& behaviour, std::uint64_t seed) {
  const Mdp& mdp = *experiment.mdp;
  const Environment environment(experiment);
  const Simulator starts({}, restart_distribution(experiment));
  const std::size_t width = learner.width(mdp);
  RandomStream random(seed, 0);

  std::vector<double> table = table_in_doubles(experiment, width);
  if (experiment.table.empty()) {
    for (double& value : table) value = 1 + random.uniform();
  }
  const auto choose = [&](Index state) -> Choice {
    const IndexRange pairs = mdp.pairs(state);
    if (!learner.by_action() || pairs.empty()) {
      return {state, environment.draw_action(state, random)};
    }
    if (random.uniform() < behaviour.exploration) {
      return {state, mdp.action_of(pairs.front() + random.below(static_cast<Index>(pairs.size())))};
    }
    const auto value = [&](Index pair) { return table[state * width + mdp.action_of(pair)]; };
    return {state, mdp.action_of(std::ranges::max(pairs, {}, value))};
  };

  LoggedRun run{.initial = table};
  const double discount = to_double(experiment.discount);
  const double step_size = to_double(experiment.step_size);
  const Variation& variation = experiment.variation;
  Experience last{.resumed = choose(starts.draw_start(random))};
  std::size_t age = 0;
  while (run.log.size() < experiment.steps) {
    const Choice from = last.resumed;
    const Outcome& outcome =
        environment.draw_outcome(*mdp.find_pair(from.state, *from.action), random);
    Experience now{.from = from,
                   .reward = environment.reward(outcome),
                   .next = choose(outcome.next_state),
                   .terminated = outcome.terminated,
                   .truncated = ++age == behaviour.time_limit,
                   .follows_termination = last.terminated};
    const bool ends = now.terminated || now.truncated;
    now.resumed = ends ? choose(starts.draw_start(random)) : now.next;
    if (ends) age = 0;

    double& value = table[updated_entry(mdp, learner, now)];
    const Reading<double> next =
        read_table<double>(mdp, learner, table, bootstrap_source(now, variation), variation);
    value = td_update(step_of(now, value, next.most), discount, step_size, variation);
    run.log.push_back(last = now);
  }
  run.final = std::move(table);
  return run;
}

}  // namespace rloracle
