#include <fmt/format.h>

#include "rloracle/core/errors.hpp"
#include "rloracle/findings/findings.hpp"
#include "rloracle/harness/trial.hpp"
#include "rloracle/judge/learner_reports.hpp"

namespace rloracle {
namespace {

constexpr std::size_t replays_in_round = 4;
constexpr std::size_t usual_replay_budget = 24;
constexpr std::size_t longest_lengthened_run = 100'000;

/// One failing run outweighs any number that pass, and one that names a cause those that do not.
int weight_of(const Judgement& judgement) {
  if (judgement.verdict == Verdict::fail) return judgement.cause == nullptr ? 3 : 4;
  return judgement.verdict == Verdict::pass ? 2 : 1;
}

class ReplayTrial final : public Trial {
 public:
  ReplayTrial(std::shared_ptr<const Model> model, Experiment experiment, const Learner& learner,
              Precision precision, bool lengthens, const TrialOptions& options)
      : Trial(std::move(model), std::move(experiment), options.seed),
        learner_(learner),
        precision_(precision),
        lengthens_(lengthens) {
    const Mdp& mdp = model_->mdp;
    if (learner.takes_minibatches()) {
      throw InputError(fmt::format(
          "the environment does not see the minibatches of {}; log them and call replay",
          learner.name));
    }
    if (experiment_.steps > most_logged_steps) {
      throw LimitError(fmt::format("a run has at most {} steps; give fewer", most_logged_steps));
    }
    if (has_borrowed_logits()) experiment_.table.resize(learner.first_size(mdp));
    RandomStream random(options.seed, 0);
    while (experiment_.table.size() < learner.size(mdp)) {
      experiment_.table.push_back(to_rational(static_cast<float>(1 + random.uniform())));
    }
    const Policy acting = learner.off_policy ? experiment_.behaviour.value_or(Policy::uniform(mdp))
                                             : experiment_.policy;
    task_ = task_of(experiment_, acting, learner.by_action());
    output_by_action_ = {learner.by_action()};
    if (learner.has_second_table()) output_by_action_.push_back(true);
    budget_ = options.budget.value_or(usual_replay_budget);
    order(std::min(replays_in_round, budget_));
  }

 private:
  /// Another probe's second table holds action values. As logits they leave the actor no choice.
  [[nodiscard]] bool has_borrowed_logits() const {
    return learner_.method == Method::actor_critic && model_->probe &&
           model_->name != learner_.probe && !model_->probe->second_action_values.empty() &&
           std::ranges::equal(experiment_.table | std::views::drop(model_->mdp.state_count()),
                              model_->probe->second_action_values);
  }

  void judge(std::span<const Run> runs) override {
    for (const Run& run : runs) {
      const ReplayReport report = replayed(run);
      if (report_.runs++ > 0 && weight_of(report) < weight_of(report_)) continue;
      conclude(report);
      if (learner_.bootstrap == Bootstrap::next_action && !report.needs.empty()) {
        report_.text +=
            finding_text("", "After each step, tell the environment's note_next_action.");
      }
    }
    if (report_.passed() || report_.cause != nullptr) return;
    if (report_.verdict == Verdict::fail && report_.not_excluded.empty()) return;
    if (lengthens_ && report_.verdict == Verdict::inconclusive &&
        2 * experiment_.steps <= longest_lengthened_run) {
      experiment_.steps *= 2;
    }
    order(std::min(replays_in_round, budget_ - report_.runs));
  }

  /// Entries of terminal states and unavailable actions are left out: programs keep anything there.
  [[nodiscard]] LearnerTable used_entries(const std::vector<double>& output) const {
    const Mdp& mdp = model_->mdp;
    LearnerTable table(output.size());
    for (Index pair = 0; pair < mdp.pair_count(); ++pair) {
      const std::size_t cell = mdp.state_of(pair) * mdp.actions().size() + mdp.action_of(pair);
      const std::size_t first = learner_.by_action() ? cell : mdp.state_of(pair);
      table[first] = output[first];
      if (learner_.has_second_table()) {
        table[learner_.first_size(mdp) + cell] = output[learner_.first_size(mdp) + cell];
      }
    }
    return table;
  }

  [[nodiscard]] ReplayReport replayed(const Run& run) const {
    ReplayInput input{Log(model_->mdp),
                      {task_.initial.begin(), task_.initial.end()},
                      used_entries(run.output),
                      precision_};
    input.initial.insert(input.initial.end(), task_.second_initial.begin(),
                         task_.second_initial.end());
    for (const Transition& step : run.log) {
      if (learner_.method == Method::two_tables && !step.updated_table) {
        throw InputError(
            "the log must say which table each step updated; after each step, tell the "
            "environment's note_updated_table");
      }
      input.log.append(logged_step(step));
    }
    ReplayReport report = replay(experiment_, learner_, input);
    if (report.verdict != Verdict::fail || report.cause != nullptr) return report;

    std::ranges::fill(input.initial, 0.0);
    const ReplayReport from_zeros = replay(experiment_, learner_, input);
    // Ties among zeros can widen the bounds until any table agrees.
    if (from_zeros.verdict != Verdict::fail && from_zeros.bound < 100 * report.bound) {
      throw InputError(std::string(starts_from_zeros));
    }
    if (run.log.size() != experiment_.steps) {
      throw InputError(fmt::format(
          "the learner took {} steps in place of the environment's {}, and its table is not what "
          "learning from all of them gives; take that many, and none but to learn from",
          run.log.size(), experiment_.steps));
    }
    return report;
  }

  Learner learner_;
  Precision precision_;
  bool lengthens_;
};

}  // namespace

std::unique_ptr<Trial> replay_trial(std::shared_ptr<const Model> model, Experiment experiment,
                                    const Learner& learner, Precision precision, bool lengthens,
                                    const TrialOptions& options) {
  return std::make_unique<ReplayTrial>(std::move(model), std::move(experiment), learner, precision,
                                       lengthens, options);
}

}  // namespace rloracle
