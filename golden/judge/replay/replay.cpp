#include "rloracle/judge/replay/replay.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rloracle/core/parallel.hpp"
#include "rloracle/judge/replay/exposure.hpp"
#include "rloracle/judge/replay/replayer.hpp"
#include "rloracle/judge/subject.hpp"

namespace rloracle {
namespace {

/// What the log says about one fault.
struct FaultReplay {
  bool can_show = false;
  bool agrees = false;
  /// It agrees within bounds that are narrow beside its distance from the right table.
  bool confirmed = false;
  double discount = 0;
};

double largest_difference(const std::vector<double>& x, const std::vector<double>& y) {
  double largest = 0;
  for (std::size_t i = 0; i < x.size(); ++i) largest = std::max(largest, std::abs(x[i] - y[i]));
  return largest;
}

/// A redraw that the log does not show cannot be replayed. A log that records the target's action,
/// or that agrees with the action executed, speaks against it.
bool redraw_stays_open(const std::vector<Experience>& steps, const Comparison& right) {
  return std::ranges::none_of(steps, [&](const Experience& step) {
    return !step.ends() && (step.next.action || right.agrees());
  });
}

bool shows_redraw(const Experience& step) {
  return !step.ends() && step.next.action && step.next.action != step.resumed.action;
}

FaultReplay replay_fault(const Fault& fault, const Experiment& experiment, LearnerSetup setup,
                         const Replayer& replayer, const Exposure& exposure,
                         const Comparison& right) {
  FaultReplay result;
  if (!exposure.can_show(fault)) return result;
  if (right.agrees() && !right.is_narrow()) return {.can_show = true, .agrees = true};
  // Against tables that are right, a fault's best chance is to have read what the right rule reads.
  setup.unlogged_actions_are_greedy = right.agrees();
  setup.timing.first_refresh = right.timing.first_refresh;
  if (right.agrees()) setup.minibatches.first_refresh = right.timing.first_refresh;
  const auto attempt = [&] {
    const Comparison faulty = replayer.compare(setup);
    // Rules that blow rounding errors up past the table's size do not end on the right digits.
    // A reset to an unknown state widens the bounds for another reason.
    const bool is_unstable = right.agrees() && !(faulty.widest <= right.scale) &&
                             setup.learner.takes_minibatches() &&
                             !setup.variation.has(fault::bootstrap_from_reset_observation);
    if (!faulty.agrees() || is_unstable || result.confirmed) return faulty.timing;
    result = {true, true, faulty.widest <= largest_difference(faulty.expected, right.expected) / 4,
              setup.discount};
    return faulty.timing;
  };
  for (const Experiment& form : with_fault(experiment, fault)) {
    if (&fault != &fault::wrong_discount && !exposure.can_show(form.variation)) continue;
    result.can_show = true;
    setup.variation = form.variation;
    setup.discount = to_double(form.discount);
    if (&fault == &fault::sarsa_next_action_redrawn &&
        std::ranges::none_of(replayer.steps(), shows_redraw)) {
      result.agrees = redraw_stays_open(replayer.steps(), right);
    } else {
      attempt();
    }
  }
  if (&fault == &fault::wrong_discount && !right.agrees() && !result.confirmed) {
    setup.discount = to_double(experiment.discount);
    // A better discount may show that DQN's copy was refreshed at other moments.
    const int rounds = setup.learner.takes_minibatches() ? 3 : 1;
    for (int round = 0; round < rounds && !result.confirmed; ++round) {
      const std::optional<double> fitted = replayer.fit_discount(setup);
      if (!fitted) break;
      setup.discount = *fitted;
      const std::size_t first_refresh = attempt().first_refresh;
      if (std::exchange(setup.timing.first_refresh, first_refresh) == first_refresh) break;
    }
  }
  return result;
}

/// What would narrow the bounds.
std::string need_for_narrow_bounds(const Learner& learner, const std::vector<Experience>& steps) {
  const auto lacks_action = [](const Experience& step) {
    return !step.terminated && !step.next.action;
  };
  if (learner.bootstrap == Bootstrap::next_action && std::ranges::any_of(steps, lacks_action)) {
    return "the column next_action, truncated steps included";
  }
  return "narrower bounds: distinct initial values, tables in full digits, a shorter run, or "
         "float64 as the declared precision";
}

/// The tables disagree and no known fault is confirmed, so coarse printing may be the reason.
void judge_unexplained(const Replayer& replayer, const LearnerSetup& setup, ReplayReport& report) {
  using Doubt = Replayer::Doubt;
  if (replayer.final_is_whole() && replayer.compare(setup, Doubt::whole_numbers).agrees()) {
    report.needs = {"the tables with their decimals, kept as floats"};
    return;
  }
  const bool typed = replayer.initial_looks_typed();
  if (!(typed && replayer.initial_is_whole()) &&
      replayer.compare(setup, Doubt::initial_digits).agrees()) {
    report.needs = {typed ? "the initial table in full or, if it is exact, one with more digits"
                          : "the initial table in as many digits as the final one"};
    return;
  }
  if (replayer.final_is_half_precision()) {
    report.needs = {"a run in float32 or float64; this table has the few bits of a 16-bit float"};
    return;
  }
  report.verdict = Verdict::fail;
  for (const Fault* fault : report.not_excluded) {
    if (fault->convention) report.needs.emplace_back(fault->exposed_by);
  }
}

void require_possible_actions(const LearnerSetup& setup, const std::vector<Experience>& steps) {
  for (std::size_t t = 0; t < steps.size() && setup.learner.off_policy; ++t) {
    const Index pair = *setup.mdp->find_pair(steps[t].from.state, *steps[t].from.action);
    if (setup.behaviour[pair] > 0) continue;
    throw InputError(fmt::format(
        "transition {} of the log takes {}, which the behaviour policy never does; give the policy "
        "that acted",
        t + 1, setup.mdp->describe_pair(pair)));
  }
}

/// Throws InputError unless the log is whole minibatches, and LimitError if the first refresh is
/// not stated and would take too long to find.
void require_minibatches(const LearnerSetup& setup, std::size_t rows) {
  constexpr double most_search_work = 1e6;
  const MinibatchSettings& settings = setup.minibatches;
  if (rows % settings.batch_size != 0) {
    throw InputError(fmt::format(
        "the log has {} rows, which is no multiple of the batch size {}; log every sample of every "
        "minibatch, in the order of the updates",
        rows, settings.batch_size));
  }
  const std::size_t updates = rows / settings.batch_size;
  const double work = static_cast<double>(settings.target_every) * static_cast<double>(rows) +
                      static_cast<double>(updates * setup.learner.size(*setup.mdp));
  if (!settings.first_refresh && settings.target_every > 1 && work > most_search_work) {
    throw LimitError(
        "the log is too long to try every moment of the target copy's first refresh; give the "
        "updates before it as --first-refresh");
  }
}

/// A log of minibatches does not say where a reset led, so it may have been any start.
std::vector<Index> possible_starts(const Experiment& experiment) {
  if (experiment.start) return support(restart_distribution(experiment));
  std::vector<Index> states;
  for (Index state = 0; state < experiment.mdp->state_count(); ++state) {
    if (!experiment.mdp->is_terminal(state)) states.push_back(state);
  }
  return states;
}

/// What would let the log exclude the fault.
std::string need_to_exclude(const Fault& fault, const LearnerSetup& setup) {
  if (&fault == &fault::bootstrap_from_reset_observation && setup.reset_states.size() > 1) {
    return "episodes that all begin in one state, given as --start, and a truncated step into "
           "another";
  }
  return std::string(fault.exposed_by);
}

}  // namespace

Experiment learner_experiment(const Model& model, const Learner& learner, const Settings& given) {
  Experiment experiment = experiment_of(
      model, learner.by_action() ? TableUse::initial_action_values : TableUse::initial_values,
      given);
  if (!learner.has_second_table() || experiment.table.empty()) return experiment;
  const Settings& source = given.second_action_values.empty() && model.probe ? *model.probe : given;
  experiment.table.insert(experiment.table.end(), source.second_action_values.begin(),
                          source.second_action_values.end());
  return experiment;
}

void require_stated_settings(const Model& model, const Learner& learner, const Settings& given,
                             bool step_per_visit) {
  const auto require = [&](bool is_read, auto member, std::string_view option) {
    if (!is_read || given.*member || (model.probe && *model.probe.*member)) return;
    throw InputError(fmt::format("the updates of {} depend on {}; give it", learner.name, option));
  };
  require(!step_per_visit, &Settings::step_size, "--step-size");
  require(learner.method == Method::n_step, &Settings::n, "--n");
  require(learner.method == Method::traces, &Settings::lambda, "--lambda");
  require(learner.bootstrap == Bootstrap::epsilon_greedy_mean, &Settings::epsilon, "--epsilon");
  require(learner.reads_policy(), &Settings::policy, "--policy");
  require(learner.off_policy, &Settings::behaviour, "--behaviour");
}

ReplayReport replay(const Experiment& experiment, const Learner& learner,
                    const ReplayInput& input) {
  const std::size_t size = learner.size(*experiment.mdp);
  if (input.initial.size() != size || input.final.size() != size) {
    throw InputError(
        fmt::format("{} has {} entries on this model; give every table whole", learner.name, size));
  }
  LearnerSetup setup(experiment, learner);
  const Replayer replayer(learner, *experiment.mdp, input);
  if (learner.takes_minibatches()) {
    require_minibatches(setup, replayer.steps().size());
    setup.reset_states = possible_starts(experiment);
  }
  require_possible_actions(setup, replayer.steps());
  const Comparison right = replayer.compare(setup);
  ReplayReport report{.learner = learner,
                      .precision = input.precision,
                      .transitions = replayer.steps().size(),
                      .worst = right.worst,
                      .expected = right.expected[right.worst],
                      .observed = input.final[right.worst].value_or(0),
                      .bound = right.bound};

  const std::vector<const Fault*> faults = faults_of(learner.parts());
  const Exposure exposure(experiment, setup, input, replayer.steps());
  std::vector<FaultReplay> replays(faults.size());
  parallel_for(faults.size(), 1, [&](std::size_t k, std::size_t) {
    replays[k] = replay_fault(*faults[k], experiment, setup, replayer, exposure, right);
  });
  for (std::size_t k = 0; k < faults.size(); ++k) {
    (!replays[k].can_show ? report.without_effect
     : replays[k].agrees  ? report.not_excluded
                          : report.excluded)
        .push_back(faults[k]);
  }

  const auto confirmed = std::ranges::count_if(replays, &FaultReplay::confirmed);
  if (right.agrees()) {
    if (!right.is_narrow()) {
      report.needs = {need_for_narrow_bounds(learner, replayer.steps())};
    } else {
      for (const Fault* fault : report.not_excluded) {
        report.needs.push_back(need_to_exclude(*fault, setup));
      }
    }
    report.verdict = report.needs.empty() ? Verdict::pass : Verdict::inconclusive;
  } else if (confirmed == 0) {
    judge_unexplained(replayer, setup, report);
  } else {
    report.verdict = Verdict::fail;
    for (std::size_t k = 0; k < faults.size() && confirmed == 1; ++k) {
      if (!replays[k].confirmed) continue;
      report.cause = faults[k];
      report.cause_discount = replays[k].discount;
    }
  }
  return report;
}

ReplayReport replay_sampled(const Learner& learner, const Experiment& declared,
                            const Experiment& run, std::uint64_t seed,
                            const RewardDistortion& distortion) {
  const LoggedRun logged = run_learner(run, learner, seed, distortion);
  ReplayInput input{Log(*run.mdp),
                    {logged.initial.begin(), logged.initial.end()},
                    {logged.final.begin(), logged.final.end()}};
  for (const Experience& step : logged.log) input.log.append(logged_step(step));
  return replay(declared, learner, input);
}

}  // namespace rloracle
