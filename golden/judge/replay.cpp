#include "rloracle/judge/replay.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rloracle/core/parallel.hpp"
#include "rloracle/sampling/logged_run.hpp"
#include "rloracle/statistics/printed_digits.hpp"

namespace rloracle {
namespace {

PrintedDigits digits_of(const LearnerTable& table) {
  PrintedDigits digits;
  for (const std::optional<double>& entry : table) digits.see(entry.value_or(0));
  return digits;
}

/// The reference's table Z, and the bound B on a correct learner's distance from it.
struct BoundedTable {
  std::vector<double> values;
  std::vector<double> bounds;
};

class Replayer {
 public:
  Replayer(const Experiment& experiment, const Learner& learner, const ReplayInput& input)
      : mdp_(*experiment.mdp),
        learner_(learner),
        input_(input),
        step_size_(to_double(experiment.step_size)),
        initial_digits_(digits_of(input.initial)),
        final_digits_(digits_of(input.final)) {}

  /// An initial table with fewer digits than the final one is taken as exact, unless `doubt`.
  [[nodiscard]] BoundedTable run(double discount, const Variation& variation,
                                 bool doubt = false) const {
    BoundedTable table;
    for (const std::optional<double>& entry : input_.initial) {
      const double size = std::abs(entry.value_or(0));
      const double own = initial_digits_.error(size);
      const double printing = doubt ? own : std::min(own, final_digits_.error(size));
      table.values.push_back(entry.value_or(0));
      table.bounds.push_back(printing + 2 * input_.roundoff * size);
    }
    for (const Experience& experience : input_.log.steps) {
      update(table, experience, discount, variation);
    }
    return table;
  }

  /// With the verdict FAIL or PASS, by the bounds alone.
  [[nodiscard]] ReplayReport compare(const BoundedTable& table) const {
    ReplayReport report;
    double most = -1;
    for (std::size_t i = 0; i < table.values.size(); ++i) {
      if (!input_.final[i] || !input_.initial[i]) continue;
      const double observed = *input_.final[i];
      const double bound = table.bounds[i] +
                           final_digits_.error(std::abs(table.values[i]) + table.bounds[i]) +
                           std::numeric_limits<double>::min();
      const double share = std::abs(observed - table.values[i]) / bound;
      if (share <= most) continue;
      most = std::isnan(share) ? std::numeric_limits<double>::infinity() : share;
      report = {.worst = i, .expected = table.values[i], .observed = observed, .bound = bound};
    }
    report.verdict = most > 1 ? Verdict::fail : Verdict::pass;
    return report;
  }

  [[nodiscard]] bool agrees(double discount, const Variation& variation, bool doubt = false) const {
    return compare(run(discount, variation, doubt)).verdict == Verdict::pass;
  }

  /// A discount with which the tables agree, by Gauss-Newton. It must explain several entries,
  /// since one could be fitted whatever its fault.
  [[nodiscard]] std::optional<double> fit_discount(double discount,
                                                   const Variation& variation) const {
    constexpr double nudge = 1e-7;
    for (int round = 0; round < 10; ++round) {
      const BoundedTable here = run(discount, variation);
      const BoundedTable near = run(discount + nudge, variation);
      double along = 0;
      double length = 0;
      int moved = 0;
      for (std::size_t i = 0; i < here.values.size(); ++i) {
        const double slope = (near.values[i] - here.values[i]) / nudge;
        if (!input_.final[i] || slope == 0) continue;
        along += slope * (*input_.final[i] - here.values[i]);
        length += slope * slope;
        ++moved;
      }
      if (moved < 3 || !std::isfinite(along)) break;
      if (compare(here).verdict == Verdict::pass) return discount;
      discount = std::clamp(discount + along / length, 0.0, 1.0);
    }
    return std::nullopt;
  }

  [[nodiscard]] bool initial_may_be_rounded() const { return !initial_digits_.all_short(); }

 private:
  /// The rule is monotone and moves by no more than its inputs do, so it carries the bounds too.
  /// Each algebraic form of it adds at most 8 roundings of the sizes involved.
  void update(BoundedTable& table, const Experience& experience, double discount,
              const Variation& variation) const {
    const std::size_t entry = updated_entry(mdp_, learner_, experience);
    const Choice& source = bootstrap_source(experience, variation);
    const Reading<double> next =
        read_table<double>(mdp_, learner_, table.values, source, variation);
    const Step<double> step =
        step_of(experience, table.values[entry], (next.least + next.most) / 2);
    Step<double> error = step;
    error.value = table.bounds[entry];
    error.reward = input_.log.reward_error;
    error.next_value = read_table<double>(mdp_, learner_, table.bounds, source, variation).most +
                       (next.most - next.least) / 2;
    const double read =
        bootstraps(step, variation) ? std::abs(step.next_value) + error.next_value : 0;
    const double sizes = std::abs(step.value) + error.value +
                         step_size_ * (std::abs(step.reward) + read) +
                         std::numeric_limits<float>::min();
    table.values[entry] = td_update(step, discount, step_size_, variation);
    table.bounds[entry] =
        td_update(error, discount, step_size_, variation) + 8 * input_.roundoff * sizes;
  }

  const Mdp& mdp_;
  Learner learner_;
  const ReplayInput& input_;
  double step_size_;
  PrintedDigits initial_digits_;
  PrintedDigits final_digits_;
};

/// Those of the part of the model that the log's states lead to.
Traits traits_of(const Experiment& experiment, const Learner& learner, const ReplayInput& input) {
  const Mdp& mdp = *experiment.mdp;
  std::vector<Index> visited;
  visited.reserve(input.log.steps.size());
  for (const Experience& step : input.log.steps) visited.push_back(step.from.state);
  const std::size_t width = learner.width(mdp);
  Traits traits = (input.has_time_limit ? trait::time_limit : 0) |
                  (experiment.discount > 0 ? trait::positive_discount : 0);
  for (const auto& arcs : chain_from({&mdp, Policy::uniform(mdp)}, visited)) {
    for (const Arc& arc : arcs) {
      traits |= arc.terminated ? trait::termination : trait::continuation;
      if (arc.terminated) continue;
      const std::size_t actions = mdp.pairs(arc.next_state).size();
      const auto row = std::span(input.initial).subspan(arc.next_state * width, width);
      const auto entries = std::ranges::count_if(row, [](const auto& x) { return x.has_value(); });
      if (arc.next_state != mdp.state_of(arc.pair)) traits |= trait::movement;
      if (actions > 1) traits |= trait::choice;
      if (static_cast<std::size_t>(entries) > actions) traits |= trait::masked_entry;
    }
  }
  return traits;
}

}  // namespace

ReplayReport replay(const Experiment& experiment, const Learner& learner,
                    const ReplayInput& input) {
  const Replayer replayer(experiment, learner, input);
  const double discount = to_double(experiment.discount);
  ReplayReport report = replayer.compare(replayer.run(discount, experiment.variation));
  const bool failed = report.verdict == Verdict::fail;

  const std::vector<const Fault*> faults = faults_of(learner.parts());
  const Traits traits = traits_of(experiment, learner, input);
  std::vector<std::optional<double>> agreeing_discount(faults.size());
  parallel_for(faults.size(), 1, [&](std::size_t k, std::size_t) {
    for (const Experiment& form : with_fault(experiment, *faults[k])) {
      const double other = to_double(form.discount);
      if (replayer.agrees(other, form.variation)) agreeing_discount[k] = other;
    }
    if (failed && faults[k]->vary == nullptr && !agreeing_discount[k]) {
      agreeing_discount[k] = replayer.fit_discount(discount, experiment.variation);
    }
  });
  for (std::size_t k = 0; k < faults.size(); ++k) {
    Variation varied = experiment.variation;
    if (faults[k]->vary != nullptr) faults[k]->vary(varied);
    const bool declared = faults[k]->vary != nullptr && varied == experiment.variation;
    if (!agreeing_discount[k] && (faults[k]->needs & ~traits) == 0) {
      report.excluded.push_back(faults[k]);
    } else if (declared || (faults[k]->needs & ~traits) != 0) {
      report.without_effect.push_back(faults[k]);
    } else {
      report.not_excluded.push_back(faults[k]);
      report.cause_discount = *agreeing_discount[k];
    }
  }

  if (!failed) {
    if (!report.not_excluded.empty()) report.verdict = Verdict::inconclusive;
  } else if (replayer.initial_may_be_rounded() &&
             replayer.agrees(discount, experiment.variation, true) && report.not_excluded.empty()) {
    report.verdict = Verdict::inconclusive;
    report.initial_too_coarse = true;
  } else if (report.not_excluded.size() == 1) {
    report.cause = report.not_excluded[0];
  }
  return report;
}

ReplayReport replay_sampled(const Learner& learner, const Experiment& declared,
                            const Experiment& run, std::uint64_t seed) {
  LoggedRun logged = run_learner(run, learner, {}, seed);
  return replay(declared, learner,
                {.log = {std::move(logged.log)},
                 .initial = {logged.initial.begin(), logged.initial.end()},
                 .final = {logged.final.begin(), logged.final.end()}});
}

}  // namespace rloracle
