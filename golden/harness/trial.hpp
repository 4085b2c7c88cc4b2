#pragma once

#include <iosfwd>
#include <string>

#include "rloracle/harness/env.hpp"
#include "rloracle/judge/black_box/accuracy_check.hpp"
#include "rloracle/judge/replay/replay.hpp"
#include "rloracle/judge/rows/row_check.hpp"

// The planning of a learner's runs. Who makes them, and where, is left to the caller.

namespace rloracle {

/// One run that is wanted.
struct RunOrder {
  /// For the learner's own draws. It is below 2^31, and no two runs of a trial share it.
  std::uint64_t seed;
  /// The environment draws from this stream of the trial's seed.
  std::uint64_t stream;
  std::size_t steps;
};

struct Run {
  /// The final table, followed by any second one, or the estimates; laid out as in a Task.
  std::vector<double> output;
  std::vector<Transition> log;
};

struct LearnerReport : Judgement {
  std::size_t runs = 0;
  /// What `replay` or `check` would print, and a line on the runs.
  std::string text;
  std::string json;

  [[nodiscard]] bool passed() const { return verdict == Verdict::pass; }
  explicit operator bool() const { return passed(); }
};

std::ostream& operator<<(std::ostream& stream, const LearnerReport& report);

struct TrialOptions {
  /// The most runs to judge.
  std::optional<std::size_t> budget;
  std::uint64_t seed = 0;
};

/// Orders runs, round by round, until there is a verdict or the budget is spent. The orders depend
/// on the seed and on earlier results alone.
class Trial {
 public:
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  [[nodiscard]] const std::shared_ptr<const Model>& model() const { return model_; }
  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] EnvOptions env_options() const {
    return {experiment_.time_limit.value_or(0), seed_, true};
  }
  /// Of each table that a run returns: whether it has actions.
  [[nodiscard]] const std::vector<bool>& output_by_action() const { return output_by_action_; }

  /// The next round; empty once the trial is over.
  [[nodiscard]] const std::vector<RunOrder>& orders() const { return orders_; }
  /// One run for each order, in the same order. Throws InputError for runs that were not made as
  /// the task says, since no verdict on them would be about the learner's rule.
  void add(std::span<const Run> runs);
  [[nodiscard]] LearnerReport report() const;

 protected:
  Trial(std::shared_ptr<const Model> model, Experiment experiment, std::uint64_t seed);

  /// Adds orders with new seeds, and with new streams unless `shared_stream`.
  void order(std::size_t count, bool shared_stream = false);
  /// Keeps the latest conclusion.
  template <class Report>
  void conclude(const Report& report) {
    static_cast<Judgement&>(report_) = report;
    report_.text = report_text(report, model_->mdp);
    report_.json = report_json(report, model_->mdp);
  }

  std::shared_ptr<const Model> model_;
  Experiment experiment_;
  Task task_;
  std::vector<bool> output_by_action_;
  std::size_t budget_ = 0;
  LearnerReport report_;

 private:
  /// Judges a round, and orders the next if one is needed.
  virtual void judge(std::span<const Run> runs) = 0;

  std::uint64_t seed_;
  std::uint64_t ordered_ = 0;
  std::vector<RunOrder> orders_;
};

/// Replays the log of each run. Entries that the experiment's table lacks start at random from 1 to
/// 2. With `lengthens`, each round after INCONCLUSIVE doubles the steps.
[[nodiscard]] std::unique_ptr<Trial> replay_trial(std::shared_ptr<const Model> model,
                                                  Experiment experiment, const Learner& learner,
                                                  Precision precision, bool lengthens,
                                                  const TrialOptions& options);

/// Gives each run's output to the mean test, as one row. Throws InputError for an estimator of
/// frozen TD errors, which is not made by running episodes.
[[nodiscard]] std::unique_ptr<Trial> mean_trial(std::shared_ptr<const Model> model,
                                                Experiment experiment, const Estimator& estimator,
                                                const RowCheckOptions& terms,
                                                const TrialOptions& options);

struct AngleTerms {
  /// Its tolerance is in degrees.
  AccuracyOptions accuracy;
  bool normalised = false;
  /// The parallel environments of a run.
  std::size_t batch = 1;
};

/// Gives the updates of as many runs as the budget, by default 16, to check_angle.
[[nodiscard]] std::unique_ptr<Trial> angle_trial(std::shared_ptr<const Model> model,
                                                 Experiment experiment, const Estimator& estimator,
                                                 const AngleTerms& terms,
                                                 const TrialOptions& options);

/// What a trial says of a learner that made its own table of zeros.
inline constexpr std::string_view starts_from_zeros =
    "the learner starts from a table of zeros, which hides faults; start from the environment's "
    "initial table";

}  // namespace rloracle
