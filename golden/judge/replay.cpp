#include "rloracle/judge/replay.hpp"

#include <algorithm>
#include <cmath>

#include "rloracle/core/parallel.hpp"
#include "rloracle/judge/replayer.hpp"
#include "rloracle/judge/subject.hpp"
#include "rloracle/rules/named.hpp"

namespace rloracle {
namespace {

/// Which faults the part of the task that the log's states lead to could ever expose.
class Exposure {
 public:
  Exposure(const Experiment& experiment, const LearnerSetup& setup, const ReplayInput& input,
           const std::vector<Experience>& steps)
      : variation_(experiment.variation) {
    const Mdp& mdp = *experiment.mdp;
    if (experiment.time_limit || std::ranges::any_of(steps, &Experience::truncated)) {
      traits_ |= trait::time_limit;
    }
    if (experiment.discount > 0) traits_ |= trait::positive_discount;
    std::vector<bool> reached(mdp.state_count());
    std::vector<Index> pending;
    pending.reserve(steps.size());
    for (const Experience& step : steps) pending.push_back(step.from.state);
    while (!pending.empty()) {
      const Index state = pending.back();
      pending.pop_back();
      if (reached[state]) continue;
      reached[state] = true;
      for (const Index pair : mdp.pairs(state)) {
        for (const Outcome& outcome : mdp.outcomes(pair)) {
          traits_ |= outcome.terminated ? trait::termination : trait::continuation;
          if (outcome.terminated) continue;
          pending.push_back(outcome.next_state);
          if (outcome.next_state != state) traits_ |= trait::movement;
          if (mdp.pairs(outcome.next_state).size() > 1) traits_ |= trait::choice;
        }
      }
      if (setup.learner.by_action() && has_rival_entry(mdp, input.initial, state)) {
        traits_ |= trait::masked_entry;
      }
    }
    if (!has(trait::termination) && !has(trait::time_limit)) idle_ |= part::episode_stream;
    if (experiment.discount == 1) idle_ |= part::n_steps | part::score;
    if (experiment.lookahead == 1) idle_ |= part::n_steps;
    if (experiment.lambda == 0) idle_ |= part::trace;
    if (experiment.exploration == 0) idle_ |= part::expectation;
    if (setup.policy == setup.behaviour) idle_ |= part::ratio;
    if (!input.log.is_one_stream()) idle_ |= part::next_action;
    one_step_windows_ = experiment.lookahead == 1;
  }

  [[nodiscard]] bool can_show(const Fault& fault) const {
    return has(fault.needs) && (fault.parts & idle_) == 0;
  }
  /// Whether this form of a fault departs from the declared rules in a way that could show.
  [[nodiscard]] bool can_show(Variation form) const {
    for (RunsPast* past : {&form.returns_run_past, &form.traces_run_past}) {
      if (*past == RunsPast::truncation && !has(trait::time_limit)) *past = RunsPast::no_end;
    }
    if (one_step_windows_) form.returns_run_past = RunsPast::no_end;
    return form != variation_;
  }

 private:
  [[nodiscard]] bool has(Traits traits) const { return (traits & ~traits_) == 0; }

  /// Whether an unavailable action has an entry, and not one so low that it is clearly a mask.
  static bool has_rival_entry(const Mdp& mdp, const LearnerTable& table, Index state) {
    constexpr double mask = -1e6;
    const Index width = mdp.actions().size();
    for (Index action = 0; action < width; ++action) {
      if (table[state * width + action] > mask && !mdp.find_pair(state, action)) return true;
    }
    return false;
  }

  Variation variation_;
  Traits traits_ = 0;
  /// Parts that the settings leave with nothing to do.
  Parts idle_ = 0;
  bool one_step_windows_ = false;
};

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
  const auto attempt = [&] {
    const Comparison faulty = replayer.compare(setup);
    if (!faulty.agrees() || result.confirmed) return;
    result = {true, true, faulty.widest <= largest_difference(faulty.expected, right.expected) / 4,
              setup.discount};
  };
  for (const Experiment& form : with_fault(experiment, fault)) {
    if (fault.vary != nullptr && !exposure.can_show(form.variation)) continue;
    result.can_show = true;
    setup.variation = form.variation;
    setup.discount = to_double(form.discount);
    if (fault.parts == part::next_action && std::ranges::none_of(replayer.steps(), shows_redraw)) {
      result.agrees = redraw_stays_open(replayer.steps(), right);
    } else {
      attempt();
    }
  }
  if (fault.vary == nullptr && !right.agrees() && !result.confirmed) {
    setup.discount = to_double(experiment.discount);
    if (const std::optional<double> fitted = replayer.fit_discount(setup)) {
      setup.discount = *fitted;
      attempt();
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
    report.needs = {typed ? "the initial table in full, if it was rounded; it was taken as exact"
                          : "the initial table in as many digits as the final one"};
    if (!typed) return;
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

}  // namespace

Precision precision_named(std::string_view name) {
  return named(std::array{float32_precision, float64_precision}, name, "precision",
               &Precision::name);
}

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
  const LearnerSetup setup(experiment, learner);
  const Replayer replayer(learner, *experiment.mdp, input);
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
      for (const Fault* fault : report.not_excluded) report.needs.emplace_back(fault->exposed_by);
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
